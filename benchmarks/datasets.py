"""How long each loader takes: python benchmarks/datasets.py"""

from statistics import median
from timeit import repeat

from course_helpers import datasets

TARGETS = {"load_mnist": "about 1 s"}

for name in datasets.__all__:
    if name.startswith(("load_", "simulate_")):
        seconds = median(repeat(getattr(datasets, name), number=1, repeat=3))
        target = f"  (target: {TARGETS[name]})" if name in TARGETS else ""
        print(f"{name:22}{seconds:6.3f} s{target}")
