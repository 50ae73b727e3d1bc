/*
 * Linked into the static binary alone. libcrypto and libnuma hold code that loads modules and looks
 * up hosts, which a static glibc does with the shared libraries of the machine that it runs on.
 * brio has no use for either, so the linker's --wrap sends those calls here, where they fail.
 */
#include <netdb.h>
#include <stddef.h>

void *no_dlopen(void) __asm__("__wrap_dlopen");
void *no_gethostbyname(void) __asm__("__wrap_gethostbyname");
int no_getaddrinfo(void) __asm__("__wrap_getaddrinfo");

void *no_dlopen(void)
{
	return NULL;
}

void *no_gethostbyname(void)
{
	return NULL;
}

int no_getaddrinfo(void)
{
	return EAI_FAIL;
}
