/* The release, and the one version string that every output shows. */
#ifndef BRIO_LIB_VERSION_H
#define BRIO_LIB_VERSION_H

#define BRIO_RELEASE "0.2.0"

/* Scripts test that this starts with "fio-3", and some compare the number. */
#define BRIO_VERSION "fio-3.41-brio-" BRIO_RELEASE

#endif
