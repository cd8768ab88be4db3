/* Which sanitizers this build has. gcc and clang each say so in their own way. */
#ifndef WEFT_BASE_SANITIZERS_H
#define WEFT_BASE_SANITIZERS_H

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define SANITIZES_ADDRESSES
#endif
#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define SANITIZES_THREADS
#endif

#endif
