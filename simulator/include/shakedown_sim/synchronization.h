// Barriers, fences, and the other calls that hold up or end a thread. __syncthreads itself is built into clang.
#pragma once

#include "qualifiers.h"

SHAKEDOWN_DEVICE int __syncthreads_count(int predicate) {
  int count;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(predicate)
               : "memory");
  return count;
}

SHAKEDOWN_DEVICE int __syncthreads_and(int predicate) {
  int all;
  asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; bar.red.and.pred q, 0, p; selp.s32 %0, 1, 0, q; }"
               : "=r"(all)
               : "r"(predicate)
               : "memory");
  return all;
}

SHAKEDOWN_DEVICE int __syncthreads_or(int predicate) {
  int any;
  asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; bar.red.or.pred q, 0, p; selp.s32 %0, 1, 0, q; }"
               : "=r"(any)
               : "r"(predicate)
               : "memory");
  return any;
}

SHAKEDOWN_DEVICE void __barrier_sync(unsigned barrier) { asm volatile("barrier.sync %0;" ::"r"(barrier) : "memory"); }

SHAKEDOWN_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

SHAKEDOWN_DEVICE void __syncwarp(unsigned mask = 0xffffffff) {
  asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}

SHAKEDOWN_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
SHAKEDOWN_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
SHAKEDOWN_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

SHAKEDOWN_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds)); }

SHAKEDOWN_DEVICE void __trap() { asm volatile("trap;" ::: "memory"); }
SHAKEDOWN_DEVICE void __brkpt() { asm volatile("brkpt;" ::: "memory"); }
