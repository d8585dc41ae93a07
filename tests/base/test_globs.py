import pytest

from agent_notes.base import paths
from drivers.notes import SETTINGS


@pytest.mark.parametrize(
    ("glob", "matches", "others"),
    [
        ("docs", ["docs", "docs/a/b.md"], ["docs2", "a/docs"]),
        ("./docs/", ["docs/a.md"], ["a.md"]),
        (".", ["a", "a/b"], []),
        ("*.md", ["a.md", ".md", "a.md/b"], ["a/b.md", "a.MD"]),
        ("**/*.py", ["a.py", ".hidden/b/a.py"], ["a.pyi"]),
        ("src/**.py", ["src/a.py", "src/b/c/a.py"], ["a.py"]),
        ("app/[id]/**", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("(a|b)/!?", ["(a|b)/!中"], ["a/!x"]),
        ("{src,lib/*}/a.py", ["src/a.py", "lib/b/a.py"], ["lib/a.py"]),
        ("{./src,/lib,bin/}", ["src/a.py", "lib/a.py", "bin/a"], ["a.py"]),
        ("{src/**,**/*.md}", ["src/a/b.py", "a.md", "b/a.md"], ["a.py"]),
        ("a{,.test}.ts", ["a.ts", "a.test.ts"], ["about.ts"]),
    ],
)
def test_a_glob_names_its_paths_and_all_below_them(glob, matches, others):
    assert list(filter(paths.matcher((glob,)).match, matches + others)) == matches


@pytest.mark.parametrize("glob", ["{a,b}" * 40, "{1..99999999}", "a**" * 40])
def test_a_glob_with_too_many_choices_is_refused(project, glob):
    said = project.write(SETTINGS, f'include = ["{glob}"]\n').an("verify", status=2).stderr
    assert SETTINGS in said and "1,000 choices" in said
