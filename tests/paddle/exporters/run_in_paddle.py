"""Run saved programs in Paddle: python run_in_paddle.py PREFIX...

Each takes inputs.npz from its folder, and leaves its outputs there as paddle.npz.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import static

paddle.enable_static()
for prefix in map(Path, sys.argv[1:]):
    executor = static.Executor(paddle.CPUPlace())
    try:
        with static.scope_guard(static.Scope()):
            program, _, fetches = static.load_inference_model(str(prefix), executor)
            feeds = dict(np.load(prefix.parent / "inputs.npz"))
            outputs = executor.run(program, feed=feeds, fetch_list=fetches)
    except Exception as error:
        print(f"{prefix}: {' '.join(str(error).split())[-400:]}")
    else:
        np.savez(prefix.parent / "paddle.npz", **{f"out{i}": o for i, o in enumerate(outputs)})
