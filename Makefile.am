# Each folder adds its own files to these variables, in its module.am.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(DEPS_CFLAGS) \
	-DCS_DATADIR='"$(pkgdatadir)"' -DCS_SYSCONFDIR='"$(sysconfdir)"'
AM_CFLAGS = $(STRICT_CFLAGS) $(HARDENING_CFLAGS)
AM_MAKEFLAGS = --no-print-directory
ARFLAGS = cr

noinst_LIBRARIES = libclusterstat.a
libclusterstat_a_SOURCES =

bin_PROGRAMS = clusterstat
clusterstat_SOURCES = src/main.c
clusterstat_LDFLAGS = $(HARDENING_LDFLAGS)
clusterstat_LDADD = libclusterstat.a $(DEPS_LIBS)

if HAVE_CRITERION
check_PROGRAMS = tests/unit-tests
endif
tests_unit_tests_SOURCES =
tests_unit_tests_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src -I$(srcdir)/tests $(CRITERION_CFLAGS) \
	-DCS_TEST_SRCDIR='"$(abs_srcdir)"'
tests_unit_tests_LDADD = libclusterstat.a $(DEPS_LIBS) $(CRITERION_LIBS)

CLI_TESTS =
LIVE_TESTS =
EXTRA_PROGRAMS =
MOSTLYCLEANFILES =
EXTRA_DIST = bootstrap $(CLI_TESTS) $(LIVE_TESTS)

include src/base/module.am
include src/model/module.am
include src/store/module.am
include src/source/module.am
include src/backend/module.am
include src/backend/slurm/module.am
include src/backend/lsf/module.am
include src/backend/sge/module.am
include src/backend/pbs/module.am
include src/anonymise/module.am
include src/cache/module.am
include src/history/module.am
include src/allocation/module.am
include src/config/module.am
include src/access/module.am
include src/policy/module.am
include src/occupancy/module.am
include src/match/module.am
include src/forecast/module.am
include src/session/module.am
include src/report/module.am
include src/tui/module.am
include src/cli/module.am
include samples/module.am
include contrib/module.am
include debian/module.am
include bench/module.am
include doc/module.am
include man/module.am
include completion/module.am
include tests/support/module.am
include tests/unit/base/module.am
include tests/unit/model/module.am
include tests/unit/source/module.am
include tests/unit/slurm/module.am
include tests/unit/lsf/module.am
include tests/unit/pbs/module.am
include tests/unit/sge/module.am
include tests/unit/contract/module.am
include tests/unit/config/module.am
include tests/unit/store/module.am
include tests/unit/history/module.am
include tests/unit/occupancy/module.am
include tests/unit/match/module.am
include tests/unit/forecast/module.am
include tests/unit/report/module.am
include tests/unit/tui/module.am
include tests/cli/module.am
include tests/live/module.am
include tests/lab/module.am
include tests/fuzz/module.am
