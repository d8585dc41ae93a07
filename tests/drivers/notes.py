"""Valid notes, and the places for them."""

from drivers.fixture import NOTES

PROPOSED = f"{NOTES}/proposed/feature/2026-03-01-cache.md"
IMPLEMENTED = PROPOSED.replace("proposed", "implemented")
REJECTED = PROPOSED.replace("proposed", "rejected")
ARCHIVED = PROPOSED.replace("proposed", "archived")
MANIFEST = f"{NOTES}/an-archive-manifest.json"
SETTINGS = ".agents/an.toml"


def note(title, status, sections):
    body = "\n\n".join(f"## {name}\n\n{text}" for name, text in sections.items())
    return f"# Agent Note: {title}\n\nStatus: {status}\n\n{body}\n"


def proposal(title="Cache", idea="We will key it by content.", status="proposed"):
    sections = {
        "Problem": "Runs are slow.",
        "Proposal": idea,
        "Alternatives considered": "**Timestamps.** A checkout resets them.",
        "Acceptance criteria": "A second run parses nothing.",
        "Risks": "Hashing takes time.",
    }
    return note(title, status, sections)


def rejection(title="Cache", idea="Key it by content.", reason="it goes stale"):
    return proposal(title, idea, f"rejected — {reason}")


def decision(
    title="Cache", text="It is keyed by content.", alternatives="**Timestamps.** A checkout resets them."
):
    sections = {
        "Problem": "Runs are slow.",
        "Decision": text,
        "Alternatives considered": alternatives,
        "Consequences": "Hashing takes time.",
    }
    return note(title, "implemented", sections)


def chinese_proposal():
    sections = {"问题": "运行很慢 🐢。", "提案": "按内容缓存。", "备选方案": "**时间戳。** 不可靠。"}
    return note("缓存", "proposed", sections | {"验收标准": "不再解析。", "风险": "哈希耗时。"})


def translation_of(path):
    return path.replace(".md", ".zh.md")


def record_of(path):
    return path.replace(".md", ".i18n.yaml")
