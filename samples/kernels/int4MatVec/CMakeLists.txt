shakedown_add_sample(int4MatVec.cu)
