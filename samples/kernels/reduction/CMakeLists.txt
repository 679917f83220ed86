shakedown_add_sample(reduction.cu cub_sum.cu)
