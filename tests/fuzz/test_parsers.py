import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers import parsers

FINDINGS = [
    (parsers.unwrapping, "a|b\nc  \n-|-"),
    (parsers.front_matter_lines, 'status: "a"#'),
    (parsers.link_spans, "[a](b\\\n)"),
    (parsers.front_matter_lines, "status: \x1dtodo"),
    (parsers.unwrapping, "![a](<b\nc.png>)"),
    (parsers.unwrapping, "[a](中\n文.md)"),
    (parsers.unwrapping, "a  \n1.\nb"),
]


@pytest.mark.parametrize(("target", "text"), FINDINGS)
def test_what_fuzzing_found(target, text):
    target(text.encode())


@pytest.mark.parametrize("target", parsers.SEEDS)
@given(st.data())
def test_a_seed_with_a_part_replaced(target, data):
    seed = data.draw(st.sampled_from(parsers.SEEDS[target])).encode()
    start = data.draw(st.integers(0, len(seed)))
    end = data.draw(st.integers(start, len(seed)))
    target(seed[:start] + data.draw(st.binary(max_size=4)) + seed[end:])
