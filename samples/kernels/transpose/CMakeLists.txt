shakedown_add_sample(transpose.cu)
