"""A selection in the page as a quote, and the way back. tests/hosts/dsh tries dsh's real markup."""

from agent_notes.formats.lanes.quoting import Node, locate, quote


def text(words, number=0, start=0, end=None):
    length = len(words.encode("utf-16-le")) // 2
    return Node(text=words, number=number, start=start, end=length if end is None else end)


def element(tag, *children, **fields):
    return Node(tag, children=list(children), is_selected=True, **fields)


def test_offsets_are_those_of_the_page():
    assert quote(element("p", text("😀 用😀字 here", start=3, end=7))) == "用😀字"
    assert locate("😀字", element("p", text("😀 用😀字 here"))) == ((0, 4), (0, 7))


def test_a_quote_of_an_earlier_release_is_found_without_its_marks():
    message = element(
        "ol", element("li", text("One"), is_block=True), element("li", text("Two", 1), is_block=True)
    )
    assert quote(message) == "1. One\n2. Two"
    assert locate("1. One\n2. Two", message) == locate("One\nTwo", message) == ((0, 0), (1, 3))
    assert locate("Three", message) is None


def test_reasoning_is_quoted_only_on_its_own():
    reasoning = element("div", text("Perhaps a lock."), attributes={"data-variant": "think"})
    assert quote(element("div", reasoning, element("p", text("Use a lease.", 1)))) == "Use a lease."
    assert quote(element("div", reasoning)) == "Perhaps a lock."
