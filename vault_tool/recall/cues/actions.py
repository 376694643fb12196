"""Says which commands are meant by everyday words, such as "commit" or "deploy"."""

import re

_DEPLOYS = ("deploy", "deploy.sh", "npm run deploy", "make deploy", "fly deploy", "vercel deploy")
_INSTALLS = ("npm install", "npm ci", "pnpm install", "pnpm add", "yarn add", "pip install")
# A pattern for each action as people write it, and the commands that carry the action out.
_ACTIONS = {
    r"\bcommit(?:s|ting|ten)?\b|коммит|コミット|커밋|提交(?:信息|代码|前)": ("git commit",),
    r"\bpush(?:es|ing|en)?\b(?![ -](?:back|notif))|\bзапуш|\bпушит": ("git push",),
    r"\bprs?\b(?! ?#?\d)|\bpull requests?\b": ("gh pr create",),
    r"\bmerg(?:e|es|ing)\b": ("git merge", "gh pr merge"),
    r"\brebas(?:e|es|ing)\b": ("git rebase",),
    r"\bdeploy(?:s|ing)?\b": (*_DEPLOYS, "kubectl apply", "terraform apply", "helm upgrade"),
    r"\binstall(?:s|ing)?\b": _INSTALLS,
}
# An order is a whole clause: a verb, and only such objects as leave no doubt. So "merge it" is one,
# and "merge these two functions" is not.
_BEFORE = r"(?:^|[.,;!+]|\b(?:and|then|please|now|ok|yes|let'?s|can you|can we))\s*"
_VERB = r"commit|push|merge|rebase|deploy|(?:create|open|raise) (?:an? |the )?(?:pr|pull request)"
_OBJECT = r"it|this|that|them|all|everything|the|your|changes|fix|fixes|branch|pr|up|now|please"
_AFTER = r"(?=\s*(?:$|[.,;!?+]|and\b|then\b|to (?:main|master|origin|staging|prod)))"
_ORDER = rf"(?im){_BEFORE}({_VERB})(?: (?:{_OBJECT})\b)*{_AFTER}"
_LONGEST_ORDER = 300  # characters of the whole prompt


def commands_meant_by(text: str) -> list[str]:
    """Return the commands that a rule in these words is about."""
    meant: list[str] = []
    for pattern, commands in _ACTIONS.items():
        if re.search(pattern, text, re.IGNORECASE):
            meant += commands
    return meant


def commands_ordered_by(prompt: str) -> list[str]:
    """Return the commands that a short prompt such as "ok, commit and push" asks for."""
    if len(prompt) > _LONGEST_ORDER or not re.search(_VERB, prompt.lower()):
        return []
    verbs = re.findall(_ORDER, prompt)
    if not verbs:  # the other patterns then need not be compiled
        return []
    return commands_meant_by(" ".join(verbs))
