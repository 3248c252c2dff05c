"""Each option of commit 4106568, in calls that it accepted. Never take one out or rename it.

A case is the commands that it applies to, and their options. Options that exclude each other
are in separate cases.
"""

TABLE = "table.csv"  # the `files` fixture writes these
STATEMENTS = "sample_data/statements.txt"
ORACLE = "sample_data/confounded.dot"

PATTERNS = ["sgs", "pc", "bottomup"]
ASKING = [*PATTERNS, "fci", "mn-indep"]
SCORING = ["hybrid", "k2"]
LOG_LINEAR = ["mn-l1", "mn-greedy"]
LEARNERS = ASKING + SCORING + LOG_LINEAR
CHECK = ["check-faithful"]
QUESTIONS = [*ASKING, *CHECK, "test"]
READERS = [*LEARNERS, *CHECK, "test", "inspect"]


def each(commands, option, values, **others):
    return [(commands, {option: value, **others}) for value in values.split()]


READING = {
    "columns": "Rain,WetGrass,Slippery,Sprinkler",
    "categorical": "Rain",
    "encoding": "utf-8",
    "sep": ",",
    "na": "unknown",
    "fold_case": True,
    "missing": "drop",
}
KNOWING = {"forbid": "Rain,Slippery", "require": "Rain,WetGrass", "tiers": "Rain;Slippery"}

# The same in Python and on the command line.
SHARED = [
    (READERS, READING),
    (READERS, {"data": "bare.csv", "no_header": True, "exclude": "X3", "missing": "refuse"}),
    (
        [command for command in READERS if command != "mn-greedy"],
        {"data": "numbers.csv", "continuous": "X0", "rank": True, "missing": "testwise"},
    ),
    (LEARNERS, {**KNOWING, "explain": "Rain,Slippery", "time_limit": 3600}),
    (LEARNERS, {"bootstrap": 1, "subsample": 0.8, "threshold": 0.6, "seed": 1, "jobs": 1}),
    (LEARNERS + CHECK, {"knowledge": "knowledge.txt", "jobs": 1, "time_limit": 3600}),
    (QUESTIONS, {"data": None, "statements": STATEMENTS}),
    (QUESTIONS, {"data": None, "oracle": "chain.dot", "hide": "Sprinkler"}),
    (QUESTIONS, {"test": "chi2", "alpha": 0.05, "df": "classic", "trace": "trace.csv"}),
    (["inspect"], {"test": "g2"}),
    *each(["test"], "test", "auto g2 mixed", df="adjusted", given="Slippery"),
    (["test"], {"data": "numbers.csv", "test": "fisher-z"}),
    (ASKING + CHECK, {"max_depth": 1}),
    ([*PATTERNS, "fci", *CHECK], {"colliders": "majority"}),
    *each(["pc"], "colliders", "max-p conservative first"),
    (PATTERNS + SCORING, {"dag": True}),
    (["sgs", "fci"], {"exhaustive": True}),
    (["pc", "bottomup"], {"textbook": True}),
    (["fci"], {"selection_bias": True, "max_path_length": 2}),
    *each(CHECK, "method", "all local ordered pairwise", graph="chain.dot"),
    (CHECK, {"data": None, "oracle": ORACLE, "hide": "Stress", "embedded": True}),
    (SCORING, {"score": "bdeu", "ess": 2, "edge_penalty": 1, "max_parents": 2}),
    *each(SCORING, "score", "auto bic k2"),
    (["hybrid"], {"candidates": 2, "restarts": 1}),
    (["k2"], {"order": "Rain,Sprinkler,WetGrass,Slippery"}),
    *each(["mn-indep"], "method", "blanket pairwise"),
    (["mn-indep"], {"method": "bounded-degree", "max_degree": 2}),
    *each(LOG_LINEAR, "likelihood", "pseudo exact", init="chain.dot", evaluate=TABLE, order=2),
    *each(["mn-l1"], "penalty", "block l1 l2", lambda_=0.05),
    *each(["mn-l1"], "select", "ebic bic cv"),
    (["mn-l1"], {"validation": TABLE, "plot": "path.svg"}),
    (["mn-l1"], {"pac": True, "epsilon": 0.2, "delta": 0.1, "bound": 5, "lambda_": 0.05}),
    *each(["mn-greedy"], "score", "likelihood bic laplace", steps=2),
    *each(["mn-greedy"], "penalty", "block l1 l2", score="map", lambda_=0.05, steps=2),
    *each(["mn-greedy"], "space", "graph factor feature", steps=2),
    (["mn-greedy"], {"max_treewidth": 1, "min_gain": 0.1, "tabu": 2, "restarts": 1}),
]

NO_BOOTSTRAP = {"bootstrap": None, "subsample": None, "threshold": 0.5, "scheduler": None}

PYTHON_ONLY = [
    ([*LEARNERS, *CHECK, "test"], {"progress": lambda stage, done, total: None}),
    (LEARNERS + CHECK, {**NO_BOOTSTRAP, "explain": ()}),
    (PATTERNS + SCORING + CHECK, {"fit": True, "dag": True}),
    (CHECK, {**KNOWING, "seed": 1}),
    (["test"], {"jobs": 1, "seed": 1, "time_limit": 3600, "max_depth": 1}),
    (["mn-l1"], {"lambda": 0.05}),
    (["mn-greedy"], {"lambda": 0.05, "score": "map"}),
    (["mn-greedy"], {"continuous": (), "rank": True}),
    (
        ["pc"],
        {
            "columns": ["Rain", "WetGrass", "Slippery"],
            "na": ["unknown"],
            "forbid": [("Rain", "Slippery")],
            "require": ["Rain->WetGrass"],
            "tiers": [["Rain"], ["WetGrass", "Slippery"]],
            "explain": ("Rain", "Slippery"),
        },
    ),
]

COMMAND_LINE_ONLY = [
    *each(CHECK, "require", "faithful representation"),
    (["mn-greedy"], {"continuous": "", "rank": True}),
    (LEARNERS + CHECK, {"report": "report.json", "output": "out.json", "quiet": True}),
    (["test", "inspect"], {"output": "out.json", "quiet": True}),
    *each([*CHECK, "test", "inspect"], "format", "text"),
    *each(LEARNERS + CHECK, "format", "dot"),
]
