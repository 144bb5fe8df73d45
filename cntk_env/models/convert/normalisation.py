"""What a batch normalisation adds to the variance."""

from cntk_env.models.convert.call import Call

LEAST_EPSILON_OF_CUDNN = 1e-5


def epsilon_of(call: Call) -> float:
    least = LEAST_EPSILON_OF_CUDNN if call.get("useCuDNNEngine") else 0
    return max(float(call["epsilon"]), least)
