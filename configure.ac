AC_PREREQ([2.69])
AC_INIT([clusterstat], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_MKDIR_P

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config's macros (pkg.m4) are missing])])
PKG_CHECK_MODULES([DEPS], [ncursesw yaml-0.1 >= 0.1.7 expat jansson >= 2.11])
AC_SEARCH_LIBS([floor], [m])

AC_ARG_WITH([criterion],
    [AS_HELP_STRING([--with-criterion], [build the unit tests @<:@default: if Criterion is found@:>@])],
    [], [with_criterion=auto])
AS_IF([test "$with_criterion" != no],
    [PKG_CHECK_MODULES([CRITERION], [criterion], [with_criterion=yes],
        [AS_IF([test "$with_criterion" = yes], [AC_MSG_ERROR([Criterion was not found])])
         AC_MSG_NOTICE([without Criterion, make check skips the unit tests])])])
AM_CONDITIONAL([HAVE_CRITERION], [test "$with_criterion" = yes])

dnl CS_ADD_CFLAG(FLAG): appends FLAG to STRICT_CFLAGS if the compiler knows it.
AC_DEFUN([CS_ADD_CFLAG], [
    AC_MSG_CHECKING([whether $CC accepts $1])
    cs_saved_cflags=$CFLAGS
    CFLAGS="$CFLAGS -Werror $1"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
        [AC_MSG_RESULT([yes]); STRICT_CFLAGS="$STRICT_CFLAGS $1"], [AC_MSG_RESULT([no])])
    CFLAGS=$cs_saved_cflags
])
STRICT_CFLAGS=-std=c11
for flag in -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
    -Wundef -Wpointer-arith -Wwrite-strings -Wconversion -Wno-sign-conversion; do
    CS_ADD_CFLAG([$flag])
done
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS="$STRICT_CFLAGS -Werror"])
AC_SUBST([STRICT_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
