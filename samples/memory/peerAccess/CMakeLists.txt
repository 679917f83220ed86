shakedown_add_sample(peerAccess.cu)
