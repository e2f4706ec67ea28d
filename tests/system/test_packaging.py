"""The tool's own packages, its man page and its completions."""

import re
import shutil

import pytest

import machines
import shipped
from roots import CHECKOUT, TOOL_FOLDER, host


def output_of(*argv, **options):
    return host(*argv, capture_output=True, **options).stdout


def share(path):
    return shipped.tool_package("unpacked") / "share" / path


def install_pocl_with_the_deb(deb):
    with machines.bare.root() as root:
        shutil.copy(deb, root / "/srv/tool.deb")
        root.apt_install("/srv/tool.deb")
        machines.add_real_bundle(root)
        assert "PoCL 7.1 is installed and verified" in root.run("/usr/bin/clbootstrap", "install", "pocl", "--yes").stdout


@pytest.mark.full
def test_the_deb_has_no_lintian_errors_and_installs_pocl():
    deb = shipped.tool_package("*.deb")
    host("lintian", "--allow-root", "--fail-on", "error", deb)
    assert "libarchive13" in output_of("dpkg-deb", "--field", deb, "Depends")
    assert output_of("dpkg-deb", "--field", deb, "Maintainer").strip() == shipped.MAINTAINER
    install_pocl_with_the_deb(deb)


def test_the_rpm_holds_the_programs_and_manuals_and_asks_for_the_libraries():
    query = ["rpm", "--query", "--package", shipped.tool_package("*.rpm")]
    files = output_of(*query, "--list").split()
    assert {"/usr/bin/clbootstrap", "/usr/libexec/clbootstrap/clbootstrap-probe", "/usr/share/man/man1/clbootstrap.1.gz",
            "/usr/share/zsh/site-functions/_clbootstrap"} <= set(files)
    assert "/usr/share/man/man1" not in files
    assert "libOpenCL.so.1()" in output_of(*query, "--requires")


def test_a_tarball_of_the_hosts_build_has_the_stated_glibc_floor_and_its_libraries_licences():
    top = shipped.tool_package("unpacked")
    binaries = [top / "bin/clbootstrap", *top.glob("lib*/clbootstrap/*")]
    needed = re.findall(r"Name: GLIBC_2\.(\d+)", output_of("readelf", "--version-info", *binaries))
    stated = re.search(r"Debian 12, it needs glibc 2\.(\d+)", (CHECKOUT / "docs/contributing/packaging.md").read_text())[1]
    assert max(map(int, needed)) <= int(stated)
    assert not list(top.rglob("libOpenCL*"))
    assert "curl" in share("doc/clbootstrap/licenses/libcurl4").read_text()


def test_the_man_page_is_well_formed_and_has_all_that_the_help_has():
    page = share("man/man1/clbootstrap.1")
    host("mandoc", "-Tlint", "-Werror", page)
    text = re.sub(".\b", "", output_of("mandoc", "-Tascii", "-Owidth=200", page))
    listed = output_of(TOOL_FOLDER / "clbootstrap", "--help").split("Commands:")[1]
    commands = re.findall(r"^  ([a-z]+) ", listed, re.M)
    assert "import" in commands and "print-manual" not in text
    for command in commands:
        assert re.search(rf"^   {command}\b", text, re.M)
        options = re.findall(r"^  (?:-\w,)?(--[a-z0-9-]+)", output_of(TOOL_FOLDER / "clbootstrap", command, "--help"), re.M)
        assert set(options) - {"--help"} <= set(text.split())


def complete_in_bash(line, folder):
    script = ('. "$0"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _clbootstrap; printf "%s\\n" "${COMPREPLY[@]}"')
    return output_of("bash", "-c", script, share("bash-completion/completions/clbootstrap"), "", *line.split(" "), cwd=folder)


def complete_in_fish(line, folder):
    return output_of("fish", "--no-config", "-c", "source $argv[1]; complete --do-complete $argv[2]",
                     share("fish/vendor_completions.d/clbootstrap.fish"), line, cwd=folder, env={"HOME": folder, "PATH": "/usr/bin"})


def complete_in_zsh(line, folder):
    """zsh completes only in a terminal. Types the line and a tab, then has the line printed rather than run."""
    script = r"""zmodload zsh/zpty; zpty shell zsh -f -i
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; bindkey -e"
        zpty -w shell "$2"$'\t\001print -l GOT \005; exit'
        zpty -r shell"""
    said = output_of("zsh", "-f", "-c", script, "zsh", share("zsh/site-functions"), line, cwd=folder, timeout=120)
    return said.replace("\r", "").rsplit("GOT\n", 1)[1]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completion(complete, tmp_path):
    (tmp_path / "stack.tar.zst").touch()
    for line, word in [("imp", "import"), ("--user install po", "pocl"), ("import --sh", "--sha256"),
                       ("install --conflict ke", "keep"), ("status --cache-d", "--cache-dir"), ("import sta", "stack.tar.zst"),
                       ("export pocl -o sta", "stack.tar.zst")]:
        assert word in re.split(r"[\s=]", complete(f"clbootstrap {line}", tmp_path)), line


@pytest.mark.full
def test_the_optimised_packages_are_stripped_pass_lintian_and_install_pocl(tmp_path):
    deb = output_of(CHECKOUT / "packaging/make-packages", "--output", tmp_path, "--maintainer", shipped.MAINTAINER, "deb").split()[-1]
    host("lintian", "--allow-root", "--fail-on", "error", deb)
    host("dpkg-deb", "--extract", deb, tmp_path / "files")
    host("dpkg-deb", "--extract", shipped.tool_package("*.deb"), tmp_path / "unoptimised")
    optimised, unoptimised = (tmp_path / top / "usr/bin/clbootstrap" for top in ["files", "unoptimised"])
    assert ".symtab" not in output_of("readelf", "--sections", optimised)
    assert optimised.stat().st_size < 0.7 * unoptimised.stat().st_size
    install_pocl_with_the_deb(deb)


def from_the_deb(root):
    shutil.copy(shipped.tool_package("*.deb"), root / "/srv/tool.deb")
    root.apt_install("/srv/tool.deb")
    return "/usr/bin/clbootstrap"


def from_the_tarball(root):
    shutil.copy(shipped.tool_package("*.tar.gz"), root / "/srv/tool.tar.gz")
    root.run("tar", "-xf", "/srv/tool.tar.gz", "--strip-components=1", "-C", "/usr/local")
    return "/usr/local/bin/clbootstrap"


def from_a_clone(root):
    root.apt_install("git")
    host("git", "clone", "--quiet", "--bare", "--no-hardlinks", CHECKOUT, root / "/srv/clbootstrap.git")
    root.run("git", "clone", "--quiet", "file:///srv/clbootstrap.git", "/srv/clone")
    root.run("./bootstrap", "--yes", "--version", cwd="/srv/clone")
    root.run("cmake", "--install", "/srv/clone/build")
    shutil.rmtree(root / "/srv/clone")
    return "/usr/local/bin/clbootstrap"


@pytest.mark.full
@pytest.mark.parametrize("install_tool", [from_the_deb, from_the_tarball, from_a_clone])
def test_with_no_checkout_the_tool_builds_and_verifies_pocl(install_tool):
    with machines.minimal.root() as root:
        root.run("apt-get", "update")
        tool = install_tool(root)
        assert "PoCL 7.1 is installed and verified" in root.run(tool, "install", "pocl", "--yes").stdout
        assert "Every result is right" in root.run(tool, "verify").stdout
