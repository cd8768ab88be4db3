/* The C++ ABI's atexit(), whose handlers take an argument and can be run early, by their owner. */
#ifndef WEFT_BACKENDS_VULKAN_EXIT_H
#define WEFT_BACKENDS_VULKAN_EXIT_H

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming) */
int __cxa_atexit(void (*handler)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming) */

#endif
