#include "config.h"

#include <stdio.h>

int main(void)
{
    puts("clusterstat " PACKAGE_VERSION);
    return 0;
}
