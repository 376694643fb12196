import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.recall.cues import paths
from vault_tool.recall.cues.actions import commands_ordered_by
from vault_tool.recall.cues.commands import commands_in, cue_command
from vault_tool.recall.cues.effects import only_reads
from vault_tool.recall.cues.shell import from_powershell
from vault_tool.recall.cues.validation import validated

pytestmark = pytest.mark.quick


def governs(cue, line):
    return any(command.is_governed_by(cue_command(cue)) for command in commands_in(line))


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "cd x && FOO=1 git -C y push",
        "git -c core.pager=cat --no-pager push origin main 2>&1 | tail -3",
        "make; /usr/bin/git push",
        "git add . \\\n  && git \\\n push",
        "(cd x; git push) &",
        "if true; then git push; fi",
        "for r in a b; do git push $r; done",
        'out="$(git push)"',
        "echo `git push`",
        "sudo -u deploy env A=1 timeout 30 git push",
        "bash -lc 'cd x && git push'",
        "echo main | xargs -n 1 git push origin",
        "'git' \"push\"",
        "cat <<EOF\nit's text\nEOF\ngit push",
        'git commit -m "$(cat <<\'EOF\'\nDon\'t (ever) say "x"\nEOF\n)" && git push',
        "cat <<EOF\n$(git push)\nEOF",
        "git push 'never closed",
        "echo $'it\\'s' && stdbuf -oL git push",
        "n=$((1<<2))\n/usr/bin/time -f %e git push",
        "bash <<'EOF'\ngit push\nEOF",
    ],
)
def test_a_push_is_found_wherever_a_shell_would_run_it(line):
    assert governs("git push", line)


@pytest.mark.parametrize(
    "line",
    [
        'echo "git push"',
        "echo git push",
        "echo 'a; git push'",
        "echo '$(git push)'",
        "cat <<EOF > notes\ngit push\nEOF",
        "cat <<-'END'\n\t$(git push)\n\tgit push\n\tEND",
        "git commit -m \"$(cat <<'EOF'\nfix\n\ngit push\nEOF\n)\"",
        "git commit -m 'then && git push'",
        "grep -r 'git push' . # && git push",
        "git stash push",
        "git -C push status",
        "git pushx",
        "words=(git push)",
        "ls > git push",
        "command -v git push",
    ],
)
def test_a_mention_of_a_push_is_not_one(line):
    assert not governs("git push", line)


@pytest.mark.parametrize(
    ("cue", "line", "expected"),
    [
        ("git commit --amend", "git commit -a --amend -m x", True),
        ("git commit --amend", "git commit -m 'no --amend'", False),
        ("git push --force", "git push origin -f", True),
        ("git -c commit.gpgsign=false", "git -c commit.gpgsign=false commit", True),
        ("git -c commit.gpgsign=false", "git -c user.name=x commit", False),
        ("git switch -c", "git switch -c topic", True),
        ("rm -rf", "rm -f -r build", True),
        ("pytest", "uv run python3.12 -m pytest -q", True),
        ("python3 -m pytest", "pytest", True),
        ("./deploy.sh", "bash scripts/deploy.sh prod", True),
        ("docker compose up", "docker-compose -f a.yml up -d", True),
        ("pnpm add", "pnpm --filter api add zod", True),
        ("gh pr create:*", "gh -R acme/app pr create", True),
        ("npm test", "npm run test", True),
        ("pip install", "uv pip install x", True),
        ("make deploy", "make -j 4 ENV=prod build deploy", True),
        ("rm -rf", "rm -R --force x", True),
        ("sed -i", "sed -i.orig s/a/b/ f", True),
        ("cargo publish", "cargo +nightly publish", True),
        ("npm i", "npm init", False),
    ],
)
def test_a_cue_is_a_beginning_and_its_options_may_stand_anywhere(cue, line, expected):
    assert governs(cue, line) == expected


def test_powershell_has_its_own_quoting():
    assert governs("git push", from_powershell(r'cd "C:\code\"; & C:\bin\git.exe push'))
    assert not governs("git push", from_powershell("Write-Output @'\nit's\ngit push\n'@"))


@given(st.lists(st.sampled_from([*"\"'`\\()<>&|;\n# x-", "$(", "<<", "bash -c ", "eval "])))
def test_any_line_is_split_into_commands_with_a_program(pieces):
    assert all(command.words[0] for command in commands_in("".join(pieces)))


def test_deep_nesting_keeps_what_came_before():
    assert governs("git push", "git push; " + "$(" * 5000)


@pytest.mark.parametrize(
    ("reading", "writing"),
    [
        ("git log --oneline", "git commit -m log"),
        ("git branch --list 'a*'", "git branch -D a"),
        ("git stash list", "git stash"),
        ("git push --dry-run", "git push"),
        ("gh pr view 3", "gh pr merge 3"),
        ("gh api repos/a/b", "gh api repos/a/b -f title=x"),
        ("gh api graphql -f query='{a}'", "gh api graphql -f query='mutation {a}'"),
        ("kubectl -n prod get pods", "kubectl delete pod get"),
        ("sed -n 1p a", "sed -i s/a/b/ a"),
        ("find . -name a", "find . -exec rm {} +"),
        ("curl -s localhost", "curl -sX POST localhost"),
        ("gh api -X GET repos/a", "gh api -XDELETE repos/a"),
        ("kubectl delete x --dry-run=client", "kubectl delete x --dry-run=none"),
        ("npm publish --dry-run", "npm publish --dry-run=false"),
        ("git config user.name", "git config user.name x"),
        ("npm view x", "npm version patch"),
        ("terraform plan", "./unknown.sh"),
    ],
)
def test_commands_that_only_read_are_known(reading, writing):
    assert only_reads(commands_in(reading)[0])
    assert not only_reads(commands_in(writing)[0])


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("db/*.sql", "db/1.sql", True),
        ("db/*.sql", "db/old/1.sql", False),
        ("db/*.sql", "vendor/db/1.sql", False),
        ("db/**", "db/old/1.sql", True),
        ("./db/", "/code/app/db/old/1.sql", True),
        ("db/migrations", "db/migrations/1.sql", True),
        ("CHANGELOG.md", "docs/CHANGELOG.md", True),
        ("**/*.{ts,tsx}", "a.tsx", True),
        ("src/**/test_*.py", "src/test_a.py", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("code", "src/main.py", False),
        ("**/code/**", "src/main.py", False),
        ("/db/**", "db/1.sql", True),
        ("src/**.go", "src/a/b.go", True),
        ("~/.zshrc", "~/.zshrc", True),
        ("db/**", "../other/db/1.sql", False),
    ],
)
def test_globs_are_read_from_the_root_of_the_checkout(glob, path, expected):
    names = paths.names_of(path, "/code/app", "/code/app")
    assert paths.governs(glob, names) == expected
    assert not expected or paths.keys_of_glob(glob) & paths.keys_of_file(names)


def test_cues_that_would_fire_everywhere_are_dropped():
    kept, dropped = validated(
        {
            "applies": "sometimes",
            "prompts": ["ok", "yes, go on", "why is the deploy stuck", 3, "x" * 400],
            "commands": ["git", "git *", "*", "cd", "sudo", "a && b", "git push", "git  push"],
            "paths": ["*", "**/*", "**/*.*", "{a,**}", "db\\*.sql"],
        }
    )
    assert kept == {
        "prompts": ["why is the deploy stuck"],
        "commands": ["git push"],
        "paths": ["db/*.sql"],
    }
    assert len(dropped) == 15


@pytest.mark.parametrize(
    ("prompt", "commands"),
    [
        ("ok, commit and push", ["git commit", "git push"]),
        ("please open a PR", ["gh pr create"]),
        ("why did the commit fail?", []),
        ("commit messages look odd", []),
        ("don't push yet", []),
        ("merge these two functions into one", []),
        ("push the button to the right", []),
        ("Commit 3f2a broke the build", []),
    ],
)
def test_a_prompt_may_order_a_command(prompt, commands):
    assert commands_ordered_by(prompt) == commands
