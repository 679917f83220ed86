__global__ void sum_indices(int* total) { atomicAdd(total, threadIdx.x); }

void launch(int* total) { sum_indices<<<1, 10>>>(total); }
