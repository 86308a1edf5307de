# For rpmbuild -tb on the tarball of make dist.
Name:           clusterstat
Version:        0.2.0
Release:        1%{?dist}
Summary:        Show what is free on an HPC cluster, and why a job waits
# RPM demands this tag, and the source names no licence.
License:        Unspecified
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(jansson) >= 2.11
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(yaml-0.1) >= 0.1.7

%description
clusterstat tells the users of a Slurm, Grid Engine, LSF or PBS cluster what
is really free, why a job waits, when it will start and how it went, as a
dashboard, as text and as JSON. It only reads, and needs no root, daemon or
configuration.

%prep
%setup -q

%build
%configure --without-criterion --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install
# A program in /usr/bin needs no module.
rm -r %{buildroot}%{_datadir}/modulefiles
examples=%{buildroot}%{_docdir}/%{name}/examples
mkdir "$examples"
for file in clusterstat-refresh.service clusterstat-refresh.timer clusterstat.cron; do
    sed 's|/usr/local/bin/|%{_bindir}/|' "contrib/$file" >"$examples/$file"
done

%check
./clusterstat --demo --show-default

%files
%{_bindir}/clusterstat
%{_datadir}/clusterstat/
%{_datadir}/bash-completion/
%{_datadir}/zsh/
%{_mandir}/man1/clusterstat.1*
%{_mandir}/man5/clusterstat.yaml.5*
%doc %{_docdir}/%{name}/
