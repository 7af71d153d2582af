// Compiles a function a second time, for processors that have AVX2.
#pragma once

// The loader chooses among clones before ThreadSanitizer has started, which crashes it.
#ifdef __SANITIZE_THREAD__
#define SKEP_ALSO_FOR_AVX2
#else
#define SKEP_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default")]]
#endif
