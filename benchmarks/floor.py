"""Fit the hook's floor on vaults of several sizes, cross-validate it, and try what is shipped."""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.harness import arguments
from benchmarks.quality import (
    Prompt,
    agent_in_no_project,
    cues_by_id,
    indexed,
    machine_with_model,
    path_of,
    prompts,
    share,
)
from vault_tool import Memory
from vault_tool.recall import tuning
from vault_tool.recall.choosing import MOST_FOR_A_PROMPT, choose
from vault_tool.recall.reach import NO_PLACE
from vault_tool.recall.relevance import Signals, candidates

WHOLE, CUED = "323 notes", "323 notes with cues"
SILENCE = 0.92


class Case(NamedTuple):
    """One prompt, sent to one vault."""

    prompt: Prompt
    weighed: list[tuple[bool, Signals]]
    """The best candidates, and whether each is a right one."""
    injected: list[bool]


def vaults_of(memories: list[Memory]) -> dict[str, list[list[Memory]]]:
    mixed = random.Random(0).sample(memories, len(memories))
    short = [replace(memory, body=memory.body[:200]) for memory in mixed]
    return {
        WHOLE: [mixed],
        CUED: [mixed],
        "30 notes": [mixed[start::11] for start in range(11)],
        "3 notes": [mixed[start : start + 3] for start in range(0, 321, 3)],
        "323 cut notes": [short],
        "30 cut notes": [short[start::11] for start in range(11)],
    }


def cases(
    vaults: list[list[Memory]], asked: list[Prompt], neighbours: bool, cues: dict | None
) -> list[Case]:
    """A prompt goes to the vault that has its main note; silent ones are dealt out among all."""
    found, silent, hands = [], [p for p in asked if not p.relevant], min(len(vaults), 36)
    for number, memories in enumerate(vaults):
        paths = {memory.id: path_of(memory) for memory in memories}
        answered = [p for p in asked if p.relevant and p.relevant[0] in paths.values()]
        with indexed(memories, neighbours=neighbours, cues=cues) as reader:
            for prompt in (*answered, *silent[number % hands :: hands]):
                right = {i for i, path in paths.items() if path in prompt.relevant}
                weighed = candidates(reader, "curated", prompt.text, agent_in_no_project())
                injected = [c.memory.id in right for c in choose(weighed, NO_PLACE)]
                signals = [(c.memory.id in right, c.signals) for c in weighed]
                found.append(Case(prompt, signals, injected[:MOST_FOR_A_PROMPT]))
    return found


def fit(training: list[Case]) -> np.ndarray:
    """Logistic regression: the right notes against the best two of each silent prompt."""
    rows = [
        (is_right, signals)
        for case in training
        for rank, (is_right, signals) in enumerate(case.weighed)
        if (is_right and rank < MOST_FOR_A_PROMPT) or (not case.prompt.relevant and rank < 2)
    ]
    y, x = np.array([row[0] for row in rows], float), np.array([row[1] for row in rows])
    z = np.c_[(x - x.mean(0)) / x.std(0), np.ones(len(x))]
    w = np.zeros(z.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-z @ w))
        w -= np.linalg.solve((z.T * (p * (1 - p))) @ z + np.eye(len(w)), z.T @ (p - y) + w)
    return w[:-1] / x.std(0)


def best(case: Case, weights: np.ndarray) -> float:
    return max((float(weights @ signals) for _, signals in case.weighed), default=-99.0)


def floor_for(training: list[Case], weights: np.ndarray) -> float:
    silent = [best(case, weights) for case in training if not case.prompt.relevant]
    return float(np.quantile(silent, SILENCE))


def cross_validated(pooled: list[Case], whole: list[Case]) -> str:
    """Five folds of prompts, ten times over; neither weights nor floor see the held-out ones."""
    judged = []
    for seed in range(10):
        order = random.Random(seed).sample(whole, len(whole))
        for held_out in (order[fold::5] for fold in range(5)):
            texts = {case.prompt.text for case in held_out}
            weights = fit([case for case in pooled if case.prompt.text not in texts])
            floor = floor_for([case for case in whole if case.prompt.text not in texts], weights)
            for case in held_out:
                ranked = sorted(case.weighed, key=lambda one: -float(weights @ one[1]))
                shown = ranked[:MOST_FOR_A_PROMPT] if best(case, weights) >= floor else []
                judged.append(case._replace(injected=[is_right for is_right, _ in shown]))
    return outcome(judged)


def outcome(judged: list[Case]) -> str:
    found = share(any(case.injected) for case in judged if case.prompt.relevant)
    silent = share(not case.injected for case in judged if not case.prompt.relevant)
    return f"found {found:.3f}, silent {silent:.3f}"


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with machine_with_model() as machine:
        machine.init().run("import", "claude", data / "real-notes/projects")
        memories = list(machine.vault.list())
        vaults, cues = vaults_of(memories), cues_by_id(data, memories)
        for neighbours in (True, False):
            print("With word neighbours" if neighbours else "Without the semantic extra")
            by_kind = {
                name: cases(kind, prompts(data), neighbours, cues if name == CUED else None)
                for name, kind in vaults.items()
            }
            pooled = by_kind[WHOLE] + by_kind[CUED]
            floor = floor_for(pooled, np.array(Signals(**tuning.SIGNAL_WEIGHTS)))
            print(f"  fitted weights {fit(pooled).round(2)}; floor for those shipped {floor:.2f}")
            for name in (WHOLE, CUED):
                print(f"  {name}, cross-validated: {cross_validated(pooled, by_kind[name])}")
            for name, judged in by_kind.items():
                print(f"  {name}, as shipped: {outcome(judged)}", flush=True)


if __name__ == "__main__":
    main()
