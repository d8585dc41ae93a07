"""Notes with guards."""

from drivers.fixture import NOTES
from drivers.notes import decision

NO_SLEEP = f"{NOTES}/implemented/feature/2026-01-01-no-sleep.md"
REASON = "Nothing sleeps: a timer hides a race."
BAN = "forbid = 'sleep\\('\nin = '**'"


def block(toml):
    return f"```guard\n{toml}\n```"


def guarded(toml=BAN):
    return decision("Wait on events", f"{REASON}\n\n{block(toml)}")


def breaches(project, **options):
    found = project.violations(select=["guard/forbidden", "guard/required"], **options)
    return [f"{one.path}:{one.line}" for one in found]
