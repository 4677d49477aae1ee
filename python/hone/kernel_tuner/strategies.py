"""The names of Kernel Tuner's strategies. `strategies.pso` is "pso"."""

NAMES = """
    AdaptiveTabuGreyWolf HybridVNDX basinhopping bayes_opt brute_force diff_evo dual_annealing
    firefly_algorithm genetic_algorithm greedy_ils greedy_mls minimize mls ordered_greedy_mls pso
    random_sample simulated_annealing skopt
""".split()


def __getattr__(name: str) -> str:
    if name not in NAMES:
        raise AttributeError(f"Hone knows no strategy of Kernel Tuner's named {name}")
    return name
