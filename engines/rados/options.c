/* What brio knows of ioengine=rados before it loads it. */
#include "engines/rados/options.h"

const struct engine_option rados_options[] = {
	CEPH_OPTIONS(rados_config),
	ENGINE_OPTION(rados_config, "touch_objects", BOOLEAN, touches,
		      "Create a writer's objects before the job starts", .fallback = "1"),
	{ 0 },
};

const struct ioengine rados_stand_in = {
	.name = "rados",
	.summary = "objects in a Ceph pool, through librados",
	.packages = "librados-dev (apt) or librados-devel (dnf)",
	.options = rados_options,
};
