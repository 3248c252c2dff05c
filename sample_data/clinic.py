"""Writes clinic.csv: a simulated study, saved as untidily as a spreadsheet would.

In truth each hour of exercise lowers the pressure by 0.8 + 1.2 × 0.5 = 1.4, and the pill by 6.
"""

import csv
import sys

import numpy as np

ROWS = 1500
rng = np.random.default_rng(1)
age = rng.uniform(25, 80, ROWS).round()
exercise = (9 - 0.07 * age + rng.normal(0, 1.5, ROWS)).clip(0).round(1)
weight = (80 + 0.1 * age - 1.2 * exercise + rng.normal(0, 6, ROWS)).round(1)
smokes = rng.random(ROWS) < 0.3
pill = rng.logistic(size=ROWS) < (age - 55) / 10
pressure = 70 + 0.5 * age + 0.5 * weight - 0.8 * exercise + 5 * smokes - 6 * pill
pressure = (pressure + rng.normal(0, 6, ROWS)).round()
dizzy = rng.logistic(size=ROWS) < 2 * pill - 2


def cells(values, gaps=0.0):
    texts = [f"{value:g}".replace(".", ",") for value in values]
    return np.where(rng.random(ROWS) < gaps, "", texts)


columns = {
    "patient": [f"P{1000 + row}" for row in range(ROWS)],
    "age": cells(age),
    "exercise": cells(exercise, gaps=0.06),
    "weight": cells(weight),
    "weight_lb": cells((weight * 2.20462).round(1)),
    "smokes": np.where(smokes, "yes", "no"),
    "pill": np.where(pill, "yes", "no"),
    "dizzy": np.where(dizzy, "yes", "no"),
    "pressure": cells(pressure, gaps=0.02),
}
sys.stdout.write("Blood pressure study (simulated)\n\n")
writer = csv.writer(sys.stdout, delimiter=";", lineterminator="\n")
writer.writerows([columns, *zip(*columns.values(), strict=True)])
