"""The real hook on notes and prompts in five languages, among the 323 real notes."""

from functools import cache

from benchmarks.harness import arguments
from benchmarks.quality import Prompt, injected_ids, json_lines, judge, machine_with_model
from vault_tool.importers.foreign_note import as_note


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--set", default="languages", help="a folder of notes and prompts, in DATA")
    options = parser.parse_args()
    folder = options.data / options.set
    with machine_with_model() as machine:
        machine.init().run("import", "claude", options.data / "real-notes/projects")
        for note in json_lines(folder / "notes.jsonl"):
            text = as_note({"name": note["description"], "type": "feedback"}, note["body"])
            machine.note(f"{note['name']}.md", text, f"-home-dev-{note['language']}")
        machine.run("import", "claude")
        machine.run("reindex")
        names = {m.id: m.source.removeprefix("claude:")[:-3] for m in machine.vault.list()}

        @cache
        def injected(text: str) -> list[str]:
            return [names[memory_id] for memory_id in injected_ids(machine, text, machine.home)]

        rows = json_lines(folder / "prompts.jsonl")
        asked = [Prompt(row["prompt"], row["language"], row["relevant"]) for row in rows]
        for language in dict.fromkeys(prompt.kind for prompt in asked):
            judge(language, [prompt for prompt in asked if prompt.kind == language], injected)
        judge("all", asked, injected)


if __name__ == "__main__":
    main()
