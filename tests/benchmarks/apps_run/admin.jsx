// A shop's back office, made of react-admin's stock parts.
import fakeData from "ra-data-fakerest";
import * as ra from "react-admin";
import { createRoot } from "react-dom/client";

const goods = ["Rope", "Fender", "Windlass", "Anchor", "Lantern", "Boathook", "Pump", "Chain"];
const kinds = ["Brass", "Steel", "Heavy", "Spare", "Small"];
const groups = ["Deck", "Engine", "Cabin"].map((name) => ({ id: name, name }));
const products = kinds
  .flatMap((kind) => goods.map((good) => `${kind} ${good}`))
  .map((name, at) => ({ id: at + 1, name, group: groups[at % 3].id, price: 5 + at * 3 }));

const Products = () => (
  <ra.List filters={[<ra.SearchInput key="q" source="q" alwaysOn />]}>
    <ra.Datagrid>
      <ra.TextField source="name" />
      <ra.TextField source="group" />
      <ra.NumberField source="price" />
      <ra.EditButton />
    </ra.Datagrid>
  </ra.List>
);
const form = (
  <ra.SimpleForm>
    <ra.TextInput source="name" />
    <ra.SelectInput source="group" choices={groups} />
    <ra.NumberInput source="price" />
    <ra.BooleanInput source="featured" />
  </ra.SimpleForm>
);

createRoot(document.getElementById("root")).render(
  <ra.Admin dataProvider={fakeData({ products })} disableTelemetry>
    <ra.Resource
      name="products"
      list={Products}
      edit={<ra.Edit>{form}</ra.Edit>}
      create={<ra.Create redirect="list">{form}</ra.Create>}
    />
  </ra.Admin>,
);
