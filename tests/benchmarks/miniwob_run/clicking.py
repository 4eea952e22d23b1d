"""Tasks that take only clicks."""

import re
import time

from tests.benchmarks.miniwob_run.episode import solves

# Stands in for a model's knowledge of English, as far as the default seed needs it.
ALIKE = {"unhappy": "miserable", "happy": "joyful"}


@solves("click-test", "focus-text")
def the_only_control(e):
    e.click(e.refs()[0])


@solves("click-test-2", "click-test-transfer", "click-button-sequence")
def buttons_in_order(e):
    e.click(*map(e.named, re.findall(r"button ([A-Z]+)", e.query)))


@solves("click-button", "unicode-test", "click-link")
def the_quoted_one(e):
    e.click(e.named(e.asks('"(.*)"'), "button"))


@solves("button-delay")
def after_a_while(e):
    due = time.monotonic() + int(e.asks(r"(\d) second"))
    e.click(e.named("ONE"))
    time.sleep(max(due - time.monotonic(), 0))
    e.click(e.named("TWO"))


@solves("focus-text-2")
def nth_field(e):
    e.click(e.refs("textbox")[int(e.asks(r"(\d)")) - 1])


@solves("ascending-numbers")
def ascending(e):
    # The first click covers the other numbers, so they are clicked where they were.
    numbers = sorted(e.all("button", r"\d"), key=lambda number: number.name)
    places = [re.search(r"at=([\d,]+)", c.state)[1] for c in numbers]
    e.click(*(f"{e.refs('canvas')[0]}@{place}" for place in places))


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def boxes(e):
    names = e.asks("Select (.*) and click").split(", ")
    e.click(*(e.named(name) for name in names if name != "nothing"), e.named("Submit"))


@solves("click-checkboxes-soft")
def similar_boxes(e):
    words = e.asks("similar to (.*) and click").split(", ")
    e.click(*(e.named(ALIKE[word]) for word in words), e.named("Submit"))


@solves("click-collapsible", "click-collapsible-nodelay")
def unfold(e):
    e.click(e.refs("tab")[0], e.named("Submit", "button"))


@solves("click-collapsible-2", "click-collapsible-2-nodelay", "click-tab-2")
@solves("click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard")
def link_in_a_panel(e):
    link = re.escape(e.asks('"(.*)"'))
    for tab in e.refs("tab"):
        if not e.refs("button", link):
            e.click(tab)
    # The medium task ends as soon as the right tab is open.
    if not e.refs(name="START"):
        e.click(e.refs("button", link)[0])


@solves("click-tab")
def tab(e):
    e.click(e.named(e.asks(r"(Tab #\d)")))


@solves("click-dialog", "click-dialog-2")
def dialog(e):
    label = e.asks('"(.*)"')
    e.click(e.named("Close" if label == "x" else label))


@solves("click-menu")
def menu(e):
    *path, last = e.asks("Select (.*)").split(">")
    for item in path:
        e.act("hover", f"text={item}")
        if not e.changes:
            e.act("hover", f"text={item}")
    e.click(f"text={last}")


@solves("click-menu-2")
def menu_behind_a_button(e):
    label = e.asks('item labeled "(.*)"')
    e.click(e.named("Menu"))
    if not e.refs(name=label):
        e.act("hover", e.named("Playback"))
    e.click(f"text={label}")


@solves("click-pie", "click-pie-nodelay")
def pie(e):
    item = e.named(e.asks('"(.*)"'), "button")
    e.click(e.named("+", "button"))
    e.click(item)


@solves("click-shades")
def shades(e):
    e.click(*e.refs(name=e.asks(r"shades of (\w+)") + " #.*"), e.named("Submit"))


@solves("click-widget")
def widget(e):
    kind = e.asks('"(.*)"')
    wanted = e.all("textbox" if "text" in kind else kind)
    e.click(wanted[-1 if kind == "textarea" else 0].ref)


@solves("grid-coordinate")
def grid(e):
    x, y = map(int, e.asks(r"\((-?\d),(-?\d)\)"))
    dots = e.all(name=".*circle")
    places = {c.ref: tuple(map(int, re.search(r"at=(\d+),(\d+)", c.state).groups())) for c in dots}
    e.click(sorted(places, key=places.get)[(x + 2) * 5 + 2 - y])


@solves("find-greatest")
def greatest(e):
    numbers = {}
    for card in e.refs()[:-1]:
        e.click(card)
        numbers[card] = int(next(each.name for each in e.controls if each.ref == card))
    e.click(max(numbers, key=numbers.get), e.named("Submit"))


@solves("generate-number")
def generate(e):
    def fits(number):
        if bound := re.search(r"(greater|less) than (\d+)", e.query):
            return number > int(bound[2]) if bound[1] == "greater" else number < int(bound[2])
        return number % 2 == ("odd" in e.query)

    for _ in range(50):
        e.click(e.named("Generate"))
        if fits(int(re.search(r"(?m)^\d+$", e.text)[0])):
            break
    e.submit()


@solves("odd-or-even")
def parity(e):
    def fits(button):
        return int(re.search(r"\d+", button.state)[0]) % 2 == (button.name == "Odd")

    e.click(*(button.ref for button in e.all(name="Odd|Even") if fits(button)), e.named("Submit"))


@solves("navigate-tree")
def tree(e):
    name = e.asks('"(.*)"')
    while not e.refs(name=name):
        e.click(e.refs(name=".*expandable.*")[0])
    e.click(e.refs(name=name)[-1])


@solves("tic-tac-toe")
def noughts_and_crosses(e):
    """Plays for the quickest win. The opponent cannot always be beaten."""
    lines = [
        set(map(int, line)) for line in ["012", "345", "678", "036", "147", "258", "048", "246"]
    ]
    cells = e.refs()[:9]
    while not e.refs(name="START"):
        names = [next(c.name for c in e.controls if c.ref == cell) for cell in cells]
        ours, theirs = ({at for at, name in enumerate(names) if name == mark} for mark in "xo")

        def worth(at, ours=ours, theirs=theirs):
            counts = [(len(line & ours), len(line & theirs)) for line in lines if at in line]
            return [counts.count(each) for each in ((2, 0), (0, 2), (1, 0), (0, 0))]

        e.click(cells[max(set(range(9)) - ours - theirs, key=worth)])


@solves("hot-cold")
def hot_spot(e):
    area = e.named("touch-area")

    def feels(x, y):
        e.act("hover", f"{area}@{x},{y}")
        return e.text.split("\n\n")[-1]

    def edge(inside, outside, at):
        """Of the disc, 40 pixels in radius, that is not ice cold."""
        while abs(inside - outside) > 1:
            middle = (inside + outside) // 2
            is_out = feels(*at(middle)) == "ICE COLD"
            inside, outside = (inside, middle) if is_out else (middle, outside)
        return inside

    def middle_of(start, end, at):
        return (edge(start, -1, at) + edge(start, end, at)) // 2

    width, height = map(int, re.search(r"(\d+)x(\d+)", e.all(name="touch-area")[0].state).groups())
    coarse = [(x, y) for x in range(25, width, 55) for y in range(20, height, 42)]
    x, y = next(point for point in coarse if feels(*point) != "ICE COLD")
    x = middle_of(x, width, lambda across: (across, y))
    y = middle_of(y, height, lambda down: (x, down))
    # Where the area's border cuts the disc, that was only near the middle.
    near = [(a, b) for a in range(3, width, 6) for b in range(3, height, 6)]
    near.sort(key=lambda point: (point[0] - x) ** 2 + (point[1] - y) ** 2)
    e.click("{}@{},{}".format(area, *next(point for point in near if feels(*point) == "HOT")))


@solves("stock-market")
def buy_low(e):
    limit = float(e.asks(r"\$(\d+\.\d+)"))
    for _ in range(200):
        price = re.search(r"price: ?\$(\d+\.\d+)", e.snapshot())
        if price and float(price[1]) <= limit:
            break
    e.click(e.named("Buy"))
