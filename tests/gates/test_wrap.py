from drivers.checks import check_diagnostics, check_fix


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
