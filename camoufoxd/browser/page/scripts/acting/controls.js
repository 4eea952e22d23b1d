// Selectors for the elements that their markup declares to be controls.

/** @param {string} roles */
const withRoles = (roles) =>
  roles
    .split(" ")
    .map((role) => `[role=${role}]`)
    .join();

export const CONTROLS = [
  "a[href],button,input,select,textarea,summary",
  '[contenteditable=""],[contenteditable=true],[contenteditable=plaintext-only]',
  withRoles("button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio"),
  withRoles("option treeitem textbox searchbox combobox slider spinbutton"),
].join();

// These have listeners for the controls in them, or to be dragged, and are no controls themselves.
export const CONTAINERS = [
  "body,form,dialog,nav,main",
  withRoles("dialog alertdialog menu menubar listbox tablist tabpanel toolbar tree grid"),
].join();

export const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";

export const EDITORS = ".monaco-editor,.CodeMirror,.cm-editor,.ace_editor";

// The elements through which a code editor takes keys, as opposed to the fields of its panels.
export const EDITOR_INPUTS =
  ".native-edit-context,.ime-text-area,textarea.inputarea,.cm-content,.ace_text-input,.CodeMirror > div > textarea,.CodeMirror-code";
