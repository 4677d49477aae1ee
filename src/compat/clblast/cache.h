/* CLBlast's functions that are not routines, under their C and C++ names. */
#ifndef COMPAT_CLBLAST_CACHE_H
#define COMPAT_CLBLAST_CACHE_H

#include "compat/clblast/opencl.h"

HONE_API int CLBlastClearCache(void);
HONE_API int cxx_ClearCache(void) __asm__("_ZN7clblast10ClearCacheEv");

HONE_API int CLBlastFillCache(cl_device_id device);
HONE_API int cxx_FillCache(cl_device_id device) __asm__("_ZN7clblast9FillCacheEP13_cl_device_id");

/* In C++ these take references to a std::string and a std::unordered_map. */
#define CLBLAST_LABEL(name, reference)                                                             \
    __asm__("_ZN7clblast18" name "EP13_cl_device_idRKNSt7__cxx1112basic_stringIcSt11char_traitsIc" \
            "ESaIcEEENS_9PrecisionE" reference "St13unordered_mapIS7_mSt4hashIS7_ESt8equal_toIS7_" \
            "ESaISt4pairIS8_mEEE")

HONE_API int CLBlastOverrideParameters(cl_device_id device, const char *kernel, unsigned precision,
                                       size_t count, const char **names, const size_t *values);
HONE_API int cxx_OverrideParameters(cl_device_id device, const void *kernel, unsigned precision,
                                    const void *parameters)
    CLBLAST_LABEL("OverrideParameters", "RK");
HONE_API int cxx_RetrieveParameters(cl_device_id device, const void *kernel, unsigned precision,
                                    void *parameters) CLBLAST_LABEL("RetrieveParameters", "R");

#endif
