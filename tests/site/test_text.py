"""How a note's text reads on its page."""

import re
import subprocess
from html import escape, unescape

import nh3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

import agent_notes
from agent_notes.markdown import html_page
from agent_notes.markdown.parser import parse
from drivers import markdown, oracle, site
from drivers.notes import IMPLEMENTED, PROPOSED, REJECTED, decision, proposal, rejection


def html(text):
    def plain_code(language, code):
        return f"<pre><code>{escape(code)}</code></pre>"

    return html_page.render(text.split("\n"), parse(text), plain_code, {}).strip()


def shown(markup):
    return " ".join(unescape(nh3.clean(markup, tags=set())).split())


@pytest.mark.parametrize(
    "text",
    [
        "It gives a Promise<Result>, in cache/<hash>/x.",
        "We never use a <script> tag, nor <style>, <textarea> or <title>, for config.",
        "A Vec<U>, a Set<B>, a Map<S = u8> and a Promise<Table>.",
        "Run it on <input>, with <time>, <summary> and <a thing to do>; end </div> here.",
        "A List<?> and a Map<?>, or an <img> of the <source>.",
        "An Option<Table>, a Vec<P>, a Foo<Br> and a Foo<Hr>.",
        "With $a*b*c$, $\\{x\\}$ and $$c \\\\ d$$, for $5 or $6.",
        "<Result>\nstands alone, as does <T>.",
        "<script>alert(1)</script> is banned",
        "<script> tags are banned.\n\nAll of them.",
    ],
)
@pytest.mark.parametrize("frame", ["{}", "- {}", "> {}"])
def test_words_in_angle_brackets_and_math_stay(text, frame):
    assert shown(html(frame.format(text))) == " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Press <kbd>A</kbd><br>in a Vec<B> <b>now</b>",
            "Press <kbd>A</kbd><br>in a Vec&lt;B&gt; <b>now</b>",
        ),
        (
            "<div>\nA Vec<U>, <hash> and 1 < 2 <b>hold</b>\n</div>",
            "A Vec&lt;U&gt;, &lt;hash&gt; and 1 &lt; 2 <b>",
        ),
        ("| a |\n|-|\n| <ul><li>x<li>y</ul> <T> |", "<td><ul><li>x<li>y</ul> &lt;T&gt;</td>"),
        (
            "<details>\n<summary>More</summary>\n\n*a*\n\n</details>",
            "</summary>\n<p><em>a</em></p>\n</details>",
        ),
        (
            "(See https://a.example/x_(y).)",
            '(See <a href="https://a.example/x_(y)">https://a.example/x_(y)</a>.)',
        ),
        ("见https://a.example/x，然后", '见<a href="https://a.example/x">https://a.example/x</a>，然后'),
        ("At www.a.example, or", '<a href="http://www.a.example">www.a.example</a>, or'),
        ("Ask me@a.example.", '<a href="mailto:me@a.example">me@a.example</a>.'),
        (
            "[https://a.example](b) `www.a.example`",
            '<a href="b">https://a.example</a> <code>www.a.example</code>',
        ),
        ("Pin react@18.2.0 in README.md", "<p>Pin react@18.2.0 in README.md</p>"),
        (":tada: :+1: :nosuch: `:tada:` 10:100:1", "🎉 👍 :nosuch: <code>:tada:</code> 10:100:1"),
        ("- [x] Done", '<li><input type="checkbox" disabled checked aria-label="Done"> Done</li>'),
        ("> [!TIP]\n> Try.", '<blockquote class="alert is-tip"><p><b>Tip</b></p><p>Try.</p>'),
        ("[^a]: First.\n\nB[^b] A[^A]\n\n[^b]: Second.", '<ol><li id="fn-b"><p>Second.</p>'),
        ("[^a]: First.\n\nB[^b] A[^A]\n\n[^b]: Second.", 'A<sup id="fnref-a"><a href="#fn-a">[2]</a></sup>'),
        ("Never a\n<script> tag.\n\n- *One*", "&lt;script&gt; tag.</p>\n<ul><li><em>One</em>"),
        ("```\n<script>\n```", "<code>&lt;script&gt;\n</code>"),
        ("<h2>Use</h2>\n\n## Use", '<h2><span id="use"></span>Use</h2>\n<h2 id="use-1">Use</h2>'),
    ],
)
def test_it_reads_as_on_github(text, expected):
    assert expected in html(text)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_page_has_the_words_that_a_stock_renderer_shows(seed):
    page = oracle.page(seed)
    stock = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
    assert shown(html(page)).replace(" ", "") == shown(stock.render(page)).replace(" ", "")


@given(
    st.lists(st.sampled_from([*markdown.PIECES, "<T>", "</b>", "<h2>", "</h2>", "www.", "[^1]", "[^1]: "]))
)
def test_any_text_is_rendered_with_its_last_word(pieces):
    text = "".join(pieces).replace("<!--", "").replace("\r", "")
    assert "omega" in shown(html(f"{text}\n\nomega"))


def test_a_title_and_a_reason_keep_their_words(project):
    reason = f"a Vec<T> is [slow](https://example.com). {'It copies. ' * 300}The end"
    page = site.page_of(project.write(REJECTED, rejection("Return Result<T> :tada:", reason=reason)), "cache")
    assert page.text("h1") == "Return Result<T> 🎉"
    assert agent_notes.list_notes(project.root)[0].title == "Return Result<T> :tada:"
    assert ('a Vec&lt;T&gt; is <a href="https://example.com"' in page.html, page.html.count("The end")) == (
        True,
        1,
    )


def test_a_list_shows_a_text_as_its_page_does(project):
    lost = "**Use Vec\\<T\\> &amp; `a\\.b**:tada:`.** No &notes; :tada:\n\n"
    lost += "> [!TIP]\n> - [x] Ask\n\n```mermaid\npie\n```"
    project.write(IMPLEMENTED.replace("cache", "b"), decision(alternatives=lost)).write(PROPOSED, proposal())
    agent_notes.reject(project.root, "cache", "a Vec<T> is *slow*")
    agent_notes.build_site(project.root)
    page = site.Page(project / "notes-site/rejected.html")
    assert page.text('a class="idea"') == "Use Vec<T> & a\\.b**:tada:. No &notes; 🎉 Ask"
    assert page.text("p lang").startswith("a Vec<T> is slow")


def test_a_list_shows_no_marks_of_emphasis_and_keeps_what_only_looks_like_them(project):
    kept = r"src/*/a/*.py, 2*3*4, __init__.py, a_b_c, *args, $\{a\} \\ b$ and $5 or $6."
    lost = f"__Star.__ It is *very* slow, _quite\nas_is_ <!-- hm --> and *`a*b` **is** worse*: {kept}"
    project.write(IMPLEMENTED, decision(alternatives=lost)).an("site")
    page = site.Page(project / "notes-site/rejected.html")
    assert page.text('a class="idea"') == f"Star. It is very slow, quite as_is and a*b is worse: {kept}"


@pytest.mark.parametrize(
    "comment",
    ["<!-- TODO: name each. -->\n\n", "<!-- Ask\n\nabout tape. -->\n", "### Tape\n\n<!-- Ask. -->\n\n"],
)
def test_a_comment_is_no_rejected_idea(project, comment):
    project.write(IMPLEMENTED, decision(alternatives=f"{comment}### Disk\n\nIt is slow.")).an("site")
    page = site.Page(project / "notes-site/rejected.html")
    assert (page.html.count('a class="idea"'), page.text('a class="idea"')) == (1, "Disk: It is slow.")
    assert [hit.excerpt for hit in agent_notes.recall(project.root, "slow disk")] == ["Disk: It is slow."]
    assert not agent_notes.recall(project.root, "tape")


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_code_is_coloured_and_a_diagram_is_drawn_or_labelled(project, save):
    said = project.write(IMPLEMENTED, save(decision(text=site.GITHUB))).an("site").stderr
    page = site.page_of(project, "cache")
    assert '<span class="keyword">def</span> <span class="name">rewind</span>' in page.html
    [drawing] = (project / "notes-site/images").iterdir()
    assert f'<img src="../images/{drawing.name}"' in page.part('figure class="diagram"')
    assert (
        page.text("figure(?=>)")
        == "The Mermaid source of a diagram that could not be drawn graph LR; Tape-->"
    )
    assert re.findall(r"Diagram 2 in (\S+) is shown as its source: .*parse error", said) == [IMPLEMENTED]


def test_a_diagram_that_is_too_long_or_too_slow_is_shown_as_source(project, monkeypatch):
    def hang(command, timeout, **options):
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(subprocess, "run", hang)
    blocks = (f"```mermaid\ngraph LR; Slow{'-->B' * times}\n```" for times in (1, 3000))
    [first, second, _] = agent_notes.build_site(
        project.write(IMPLEMENTED, decision(text="\n\n".join(blocks))).root
    ).advice
    assert ("more than 10 seconds" in first, "longer than 10,000 characters" in second) == (True, True)


def test_a_module_in_the_clone_does_not_draw_the_diagrams(project):
    project.write("mmdr.py", "open('ran', 'w')").write(IMPLEMENTED, decision(text=site.GITHUB)).an("site")
    assert ((project / "ran").exists(), len(list((project / "notes-site/images").iterdir()))) == (False, 1)
