shakedown_add_sample(tiledMatmul.cu)
