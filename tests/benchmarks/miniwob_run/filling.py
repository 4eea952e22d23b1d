"""Tasks about forms."""

import re
import threading
from datetime import datetime

from PIL.ImageColor import getrgb

from tests.benchmarks.miniwob_run.episode import solves


def fill(e, *texts, fields=None):
    """Types into the fields in order and presses the last button, in one call."""
    pairs = zip(fields or e.refs("textbox")[-len(texts) :], texts, strict=True)
    steps = [{"action": "type", "target": ref, "text": str(text)} for ref, text in pairs]
    e.act(steps=[*steps, {"action": "click", "target": e.refs("button")[-1]}])


def quoted(e):
    return re.findall('"(.*?)"', e.query)


def paragraph(e):
    """The first that is not just the names of buttons."""
    names = {each.name for each in e.all("button")}
    rest = e.text.split("\n\n")[1:]
    return next(each for each in rest if set(each.split()) - names).removesuffix(" Submit")


@solves("enter-text", "enter-text-dynamic")
def one_text(e):
    fill(e, *quoted(e))


@solves("enter-text-2")
def in_a_case(e):
    fill(e, quoted(e)[0].upper() if "upper" in e.query else quoted(e)[0].lower())


@solves("enter-password")
def twice(e):
    fill(e, *quoted(e) * 2)


@solves("login-user", "login-user-popup")
def log_in(e):
    button = e.refs("button")[-1]
    for field, text in zip(e.refs("textbox"), quoted(e), strict=True):
        e.click(field)
        if cancel := e.refs(name="Cancel"):
            e.click(cancel[0])
        e.type(field, text)
    e.click(button)


@solves("enter-date")
def date(e):
    fill(e, "{2}-{0}-{1}".format(*e.asks(r"(\d+)/(\d+)/(\d+)")))


@solves("enter-time")
def time(e):
    fill(e, datetime.strptime(e.asks(r"(\d+:\d+ [AP]M)"), "%I:%M %p").strftime("%H:%M"))


def pick_date(e, field):
    wanted = datetime.strptime(e.asks(r"(\d+/\d+/\d+)"), "%m/%d/%Y")
    e.click(field)
    for _ in range(12):
        if wanted.strftime("%B") not in e.text:
            e.click("text=Prev")
    e.click(e.named(str(wanted.day), "link"))


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def date_picker(e):
    pick_date(e, e.refs("textbox")[0])
    e.submit()


@solves("choose-list", "click-scroll-list")
def options(e):
    e.act("select", e.refs("combobox")[0], values=e.asks("Select (.*) from").split(", "))
    e.submit()


# Episodes run side by side, and share their session's.
CLIPBOARD = threading.Lock()


@solves("copy-paste", "copy-paste-2")
def copy(e):
    place = re.search(r"\d", e.query)
    source = e.refs("textbox")[int(place[0]) - 1 if place else 0]
    with CLIPBOARD:
        e.press("Control+a", "Control+c", target=source)
        e.press("Control+v", target=e.refs("textbox")[-1])
    e.submit()


@solves("find-word", "scroll-text")
def a_word(e):
    place = re.search(r"\d+", e.query)
    word = paragraph(e).split()[int(place[0]) - 1 if place else -1 if "last" in e.query else 0]
    fill(e, word.strip(".,") if place else word)


@solves("scroll-text-2")
def scroll_a_field(e):
    e.act("scroll", e.refs("textbox")[0], text=e.asks("(top|bottom)"))
    e.submit()


@solves("sign-agreement")
def agreement(e):
    if "cancel button" in e.query:
        return e.click(e.named("Cancel"))
    name, button = quoted(e)
    e.act("scroll", e.refs("textbox")[0], text="bottom")
    e.type(e.named("Name"), name)
    return e.click(e.named(button))


@solves("text-transform")
def distorted(e):
    fill(e, paragraph(e).replace(" ", ""))


@solves("simple-arithmetic", "simple-algebra")
def sums(e):
    def value(side, x):
        a, sign, b = side.split()
        a, b = (x if each == "x" else int(each) for each in (a, b))
        return {"+": a + b, "-": a - b, "x": a * b}[sign]

    left, right = (paragraph(e) if "=" in e.text else e.controls[0].name).split("=")
    if right.strip():
        fill(e, next(x for x in range(-200, 200) if value(left, x) == int(right)))
    else:
        fill(e, value(left, None))


@solves("read-table", "read-table-2")
def table(e):
    cells = dict(re.findall(r"\| (.+?) \| (.+?) \|", e.text))
    keys = re.findall("value of (.*) into", e.query) or [c.name[:-1] for c in e.all("textbox")]
    fill(e, *map(cells.get, keys))


@solves("multi-layouts", "multi-orderings")
def movies(e):
    fields = [e.refs("textbox", f"(?i).*{word}.*")[0] for word in ("genre", "director", "year")]
    fill(e, *e.asks(r"for (.*) movies directed by (.*) from year (\d+)"), fields=fields)


@solves("guess-number")
def guess(e):
    low, high = 0, 9
    while not e.refs(name="START"):
        number = (low + high) // 2
        fill(e, number, fields=e.refs("spinbutton"))
        low, high = (number + 1, high) if "higher" in e.text else (low, number - 1)


@solves("use-autocomplete", "use-autocomplete-nodelay")
def autocomplete(e):
    start, end = (*quoted(e), "")[:2]
    e.type(e.refs("textbox")[0], start)
    e.act("wait_for", f"text={end or start}")
    e.click(e.refs("button", f"(?={start}).*{end}")[0], e.named("Submit"))


@solves("use-spinner")
def spinner(e):
    number = int(e.asks(r"(-?\d+)"))
    arrow = e.refs("button", f".*{'up' if number > 0 else 'down'}.*")[0]
    e.click(*[arrow] * abs(number), e.named("Submit"))


def slide(e, handle, wanted, place=0):
    now = int(re.findall(r"(?m)^\\?(-?\d+)\b", e.text)[place])
    if wanted != now:
        e.press(*["ArrowRight" if wanted > now else "ArrowLeft"] * abs(wanted - now), target=handle)


@solves("use-slider", "use-slider-2")
def sliders(e):
    numbers = map(int, re.findall(r"-?\d+", e.query))
    for place, pair in enumerate(zip(e.refs(name=".*handle.*"), numbers, strict=True)):
        slide(e, *pair, place)
    e.submit()


@solves("form-sequence")
def slider_and_box(e):
    number, box = map(int, re.findall(r"-?\d+", e.query))
    slide(e, e.refs(name=".*handle.*")[0], number)
    e.click(e.refs("checkbox")[box - 1], e.named("Submit"))


@solves("form-sequence-2")
def radio_and_field(e):
    radio, number, field = map(int, re.findall(r"-?\d+", e.query))
    e.click(e.refs("radio")[radio - 1])
    fill(e, number, fields=[e.refs("textbox")[field - 1]])


@solves("form-sequence-3")
def drawn_select(e):
    e.click(e.refs("button")[0])
    e.click(e.named(e.asks("Choose (.*) from"), "button"), e.named(quoted(e)[0]))


@solves("use-colorwheel")
def named_colour(e):
    e.type(e.refs("textbox")[0], bytes(getrgb(e.asks(r"Select (\w+)"))).hex())
    e.press("Tab", "Enter")


@solves("terminal")
def terminal(e):
    def run(command):
        e.type(e.refs("textbox")[0], command)
        return e.press("Enter").changes

    ending = re.search(r"extension (\.\S+)", e.query)
    files = re.search(r"\$ ls\n(.*)", run("ls"))[1].split()
    run("rm " + next(f for f in files if (f.endswith(ending[1]) if ending else "." not in f)))


@solves("text-editor")
def rich_text(e):
    word, style = e.asks(r"give the text (\S+) the style (\w{4})")
    keys = ["ArrowRight"] * paragraph(e).index(word) + ["Shift+ArrowRight"] * len(word)
    e.press("Control+Home", *keys, target=e.refs("textbox")[0])
    e.click(e.refs("button", f".*{style}.*")[0], e.named("Submit"))
