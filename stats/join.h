#include "result/join.h"
