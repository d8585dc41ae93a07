from drivers.checks import check_diagnostics, check_fix


def test_each_kind_of_link_is_reported_at_its_destination():
    check_diagnostics("""
        === docs/a.md
        See [it](gone.md "title") and ![it](<no such.png>).
        %%       ^^^^^^^ links/missing-file: `gone.md`
        %%                                   ^^^^^^^^^^^ links/missing-file

        > - 中文 😀 [it](gone.md#top)
        %%            ^^^^^^^^^^^ links/missing-file

        [label]: gone.md
        %%       ^^^^^^^ links/missing-file

        | a \\| b | c |
        |---|---|
        | x \\| [it](gone.md) | [it](gone.md) |
        %%          ^^^^^^^ links/missing-file
        %%                          ^^^^^^^ links/missing-file

        ## A [heading](gone.md) ##
        %%             ^^^^^^^ links/missing-file

        [![badge](gone.svg)](gone.md)
        %%        ^^^^^^^^ links/missing-file
        %%                   ^^^^^^^ links/missing-file

        <img src="gone.png">
        %%        ^^^^^^^^ links/html-target
    """)


def test_text_that_only_resembles_a_link_is_left_alone():
    check_diagnostics("""
        === docs/a.md
        ---
        see: "[it](gone.md)"
        ---
        `[it](gone.md)` and \\[it](gone.md) and [it] (gone.md) <!-- [it](gone.md) -->

        ```md
        [it](gone.md)
        ```

            [it](gone.md)

        $$
        f[x](y)
        $$

        A footnote[^1].

        [^1]: gone.md

        [a](https://example.invalid/gone.md) [b](mailto:a@example.invalid) [c](//example.invalid)
    """)


def test_escapes_queries_and_folders_resolve():
    check_diagnostics("""
        === docs/a.md
        [a](my%20page.md) [b](<my page.md>) [c](设计.md) [d](%E8%AE%BE%E8%AE%A1.md) [e](b\\(1\\).md)

        [f](设计.md?raw=1) [g](../src) [h](../src/) [i](../src/x.py#L3) [j](设计.md?plain=1#L1) [k](#top)
        === docs/my page.md
        === docs/设计.md
        === docs/b(1).md
        === src/x.py
    """)


def test_fragments_are_those_of_github():
    check_diagnostics("""
        === docs/a.md
        [a](b.md#why-not-redis) [b](b.md#same-1) [c](b.md#决策-二) [d](b.md#the-run-call) [e](b.md#own)

        [f](b.md#same-2) [g](b.md#Same) [h](#nowhere) [i](b.md#in-code)
        %%  ^^^^^^^^^^^ links/missing-anchor
        %%                   ^^^^^^^^^ links/missing-anchor: did you mean `#same`?
        %%                                  ^^^^^^^^ links/missing-anchor: this file
        %%                                                ^^^^^^^^^^^^ links/missing-anchor
        === docs/b.md
        # Why not Redis?
        ## Same
        Same
        ----
        ## 决策 （二）
        ## The [`run()`](a.md) *call*
        <a id="own"></a>

        ```
        # In code
        ```
    """)


def test_a_dead_link_names_what_was_probably_meant():
    check_diagnostics("""
        === docs/a.md
        [a](Guide.md)
        %% links/missing-file: did you mean `guide.md`?

        [b](giude.md)
        %% links/missing-file: did you mean `guide.md`?

        [c](docs/guide.md)
        %% links/missing-file: did you mean `guide.md`?

        [d](guide.md#proposal)
        %% links/missing-anchor: did you mean `#decision`?
        === docs/guide.md
        ## Decision
    """)


def test_fix_follows_a_moved_note_but_makes_no_guess():
    note = "=== ~/implemented/feature/2026-03-01-cache.md"
    outcome = check_fix(
        f"""
        === README.md
        [a](./.agents/notes/proposed/feature/2026-03-01-cache.md#top) [b](Readme.md)
        {note}
        """,
        f"""
        === README.md
        [a](./.agents/notes/implemented/feature/2026-03-01-cache.md#top) [b](Readme.md)
        {note}
        """,
    )
    assert [it.rule for it in outcome.review if it.path == "README.md"] == ["links/missing-file"]


def test_a_link_out_of_the_root_is_tested_but_not_read(project):
    (project.root.parent / "beside.md").write_text("# Beside\n")
    project.write("README.md", "[a](../beside.md#no-such-heading) [b](../absent.md)\n")
    assert [it.column for it in project.violations()] == [39]


def test_links_from_the_root_fragments_on_folders_and_other_html():
    check_diagnostics("""
        === docs/a.md
        [a](/docs/tools/README.md#install) [b](tools#install) [c](tools/#readme) [d](.#anything)

        [e](/docs/gone.md)
        %% links/from-root

        [f](tools/#instal)
        %% links/missing-anchor: did you mean `#install`?

        <video poster="gone.png"><source srcset="a.md 1x, gone.png 2x"></video>
        %%             ^^^^^^^^ links/html-target
        %%                                                ^^^^^^^^ links/html-target
        === docs/tools/README.md
        ## Install
    """)


def test_a_guess_that_looks_the_same_says_how_it_differs(project):
    [found] = project.write("docs/cafe\u0301.md", "").write("docs/a.md", "[a](caf\u00e9.md)\n").violations()
    assert "only in Unicode form" in found.message


def test_a_heading_in_html_has_a_fragment_and_is_numbered_with_the_others():
    check_diagnostics("""
        === docs/a.md
        <h1 align="center"><img src="https://example.com/a.png">Quick &amp; <b>easy</b></h1>

        <div>
        <H2>Use</H2> <!-- <h2>Hidden</h2> -->
        </div>

        ## Use

        ## A Result<T>

        [a](#quick--easy), [b](#use), [c](#use-1), [d](#a-result), [e](#hidden)
        %%                                                             ^^^^^^^ links/missing-anchor
    """)
