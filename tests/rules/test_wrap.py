import pytest

import agent_notes
from drivers.checks import check_diagnostics, check_fix, refused


def test_a_wrapped_paragraph_is_reported_at_its_first_line():
    check_diagnostics("""
        === docs/a.md
        One
        %% wrap/paragraph: 3 lines
        two
        three.

        - An item
        %%^^^^^^^ wrap/paragraph
          goes on.

        > A quote
        %%^^^^^^^ wrap/paragraph
        is lazy.
    """)


def test_a_break_that_means_something_is_not_wrapping():
    check_diagnostics("""
        === docs/a.md
        Hard\\
        break<br>
        again

        > [!NOTE]
        > An alert.

        $$
        x
        $$

        ::: tip
        A container.
        :::

        | a |
        |---|
        | b |

        - one
        - two
    """)


def test_fix_joins_lines_as_each_script_does():
    check_fix(
        """
        === docs/a.md
        > - One
        >   two `a
        >   b` <c> [d](a.md).

        中文
        句子
        and English

        한국어
        문장

        Kept\\
        apart and
        joined.
        """,
        """
        === docs/a.md
        > - One two `a b` <c> [d](a.md).

        中文句子 and English

        한국어 문장

        Kept\\
        apart and joined.
        """,
    )


def test_lines_that_would_join_into_another_block_are_left_to_the_author():
    text = "=== docs/a.md\n__\n_"
    assert [it.fixable for it in check_fix(text, text).review] == [False]


@pytest.mark.parametrize(
    "page",
    [
        '+++\ntitle = "T"\ndraft = true\n\n[params]\na = 1\nb = 2\n+++\n',
        '{\n"title": "T",\n"draft": true\n}\n',
        "Title: A page\nAuthors: Someone\n",
        '!!! warning "Careful"\n    Do not\n    run this.\n',
        "- Item\n\n  ??? note\n      Folded.\n",
        '=== "Tab"\n    Body\n',
        "Term\n: Meaning\n",
        "::: package.module\n    options:\n      show: true\n",
        "/// note\nText.\n///\n",
        "Text.\n{: .lead }\n",
        "Text.\n{% include note.html %}\n{{< figure src=a.png >}}\n",
        "{% highlight ruby %}\ndef a\n\nputs b\nputs c\n\n{% endhighlight %}\n",
        "{{< mermaid >}}\n\ngraph TD\nA to B\n\n{{< /mermaid >}}\n",
        "import Tabs from '@theme/Tabs';\nimport Item from '@theme/Item';\n",
        "- Pour.\n</steps>\n",
        "*[HTML]: Hyper Text\n*[CSS]: Style Sheets\n",
        '--8<-- "a.md"\n--8<-- "b.md"\n',
        "\\[\na % comment\n\\]\n",
        ":::{code-block} python\nimport os\nimport sys\n:::\n",
        "::::{note}\n:::{mermaid}\n\ngraph TD\nA to B\n\n:::\n::::\n",
        "(label)=\nSome text.\n",
        "--8<--\none file\nanother file\n--8<--\n",
        "\\[\na\n\nb % comment\nc\n\n\\]\n",
        "$$\na\n\nb plus c\nd plus e\n\n$$\n",
        "| A line block\n| of two lines\n",
    ],
)
def test_a_site_generators_syntax_is_not_wrapping(project, page):
    assert project.write("docs/a.md", page).rules() == []


@pytest.mark.parametrize(
    "lines",
    [
        "Example:\n    indented()",
        "@@ unknown\nsyntax",
        "**Date:** May\n**By:** Us",
        "Name | Age\nA | 3",
        *(f"{mark}one\n{mark}two" for mark in ("a. ", "ii) ", "#. ", "(@) ", "一、", "1、", "• ", "✅ ")),
    ],
)
def test_lines_that_are_not_plainly_prose_are_reported_and_left(project, lines):
    outcome = agent_notes.fix(project.write("docs/a.md", f"# Title\n\n{lines}\n").root)
    assert (outcome.changed, [found.rule for found in outcome.review]) == ([], ["wrap/unclear"])


def test_prose_in_a_myst_admonition_is_joined(project):
    agent_notes.fix(project.write("docs/a.md", ":::{note}\nOne\ntwo.\n:::\n").root)
    assert project.read("docs/a.md") == ":::{note}\nOne two.\n:::\n"


def test_files_that_a_lock_pins_are_never_rewritten(project):
    skill, text = ".agents/skills/tea/SKILL.md", "One\ntwo [a](../../../a.md)\n"
    project.write("skills-lock.json", '{"skills": {"tea": {}}}').write(skill, text).write("a.md", "")
    assert [found.fixable for found in agent_notes.fix(project.root).review] == [False]
    with refused(project, "SKILL.md:2: links/missing-file"):
        agent_notes.move(project.root, "a.md", "b.md")
