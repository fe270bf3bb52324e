/*
 * A stand-in for libcuda.so.1, for machines without NVIDIA's driver. The Realm in NVIDIA's wheels
 * links that library and aborts unless it can look up every driver function. Here each of them
 * answers "no device", so Realm runs on CPUs alone.
 */
#include <stdint.h>
#include <string.h>

enum {
	CUDA_SUCCESS = 0,
	CUDA_ERROR_NO_DEVICE = 100
};

static int no_device(void)
{
	return CUDA_ERROR_NO_DEVICE;
}

int cuMemFreeHost(void) __attribute__((alias("no_device")));
int cuMemFree_v2(void) __attribute__((alias("no_device")));

int cuGetErrorName(int error, const char **name)
{
	(void)error;
	*name = "CUDA_ERROR_NO_DEVICE";
	return CUDA_SUCCESS;
}

int cuGetErrorString(int error, const char **text)
{
	(void)error;
	*text = "no CUDA driver is installed";
	return CUDA_SUCCESS;
}

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
	(void)version;
	(void)flags;
	if (!strcmp(name, "cuGetErrorName"))
		*function = (void *)cuGetErrorName;
	else if (!strcmp(name, "cuGetErrorString"))
		*function = (void *)cuGetErrorString;
	else
		*function = (void *)no_device;
	return CUDA_SUCCESS;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *status)
{
	if (status)
		*status = 0;
	return cuGetProcAddress(name, function, version, flags);
}
