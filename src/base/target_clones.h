// Has a function compiled a second time, for processors with AVX2 and the instructions that came
// with it. The loader picks the version.
#pragma once

// It does so before ThreadSanitizer has started, which crashes it.
#ifdef __SANITIZE_THREAD__
#define SKEP_ALSO_FOR_AVX2
#else
#define SKEP_ALSO_FOR_AVX2 [[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
