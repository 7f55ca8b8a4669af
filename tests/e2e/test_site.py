"""The exported site as a user meets it. test_site_answers.py holds its answers to the program's."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
from conftest import Perfdb
from loopback import serve
from pages import browse
from releases import instruction, kernel, write_run
from rows import add_source

MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;\u2028\\"
ENTER, DOWN, RIGHT = "\ue007", "\ue015", "\ue014"


def add_measurements(perfdb, folder):
    sweep = [kernel(suite="dispatch", stage=stage, parameters={"size": size}, value=size / 2)
             for stage in ("caller", MARKUP) for size in (1, 16, 256, 4096)]
    rows = [instruction(latency=9, note=MARKUP),
            instruction(core="neoverse-v2", status="noisy", reason=MARKUP),
            instruction(opcode="MARKED", asm=f"marked {MARKUP}"),
            instruction("sifive-x280", "VADD_VV", isa="riscv64", variant="e16,m2", asm="vadd.vv v8, v16, v24",
                        latency=None, rthroughput=1027.25)]
    perfdb("import", write_run(folder, "site", rows, [kernel(), kernel(stage=MARKUP, value=450), *sweep]))
    alike = perfdb.sql("SELECT opcode FROM timings WHERE core = 'skylake' AND status = 'ok' AND variant = ''"
                       " AND rthroughput = 1 LIMIT 120")
    rows = [("skylake", row["opcode"], "", {"rthroughput": 1 if place else 7})
            for place, row in enumerate(alike)]
    add_source(perfdb, "many", 100, rows, citation="See https://example.org/many.")
    # An importer may refuse some of this, but a database from elsewhere can hold it.
    with closing(sqlite3.connect(perfdb.database)) as connection, connection:
        connection.execute("UPDATE sources SET credit = ?1, citation = ?1 WHERE name = 'perfdb'", [MARKUP])
        connection.execute("UPDATE kernel_results SET device = ?", [MARKUP])


@pytest.fixture(scope="module")
def open_page(built_database, tmp_path_factory):
    home = tmp_path_factory.mktemp("site")
    perfdb = Perfdb(home, shutil.copyfile(built_database, home / "copy.db"))
    add_measurements(perfdb, home)
    with browse(perfdb, home / "a site", logs_requests=True) as page:
        yield page


@pytest.fixture
def page(open_page):
    open_page.emulate(1200, 800)
    open_page.visit(page="sources")
    return open_page


def find(page, selector):
    return page.driver.find_element("css selector", selector)


def click(page, selector):
    find(page, selector).click()
    page.wait()


def press(page, keys):
    page.driver.switch_to.active_element.send_keys(keys)
    page.wait()


def await_text(page, selector):
    page.driver.implicitly_wait(30)
    text = find(page, selector).text
    page.driver.implicitly_wait(0)
    return text


def requests_of(page):
    events = [json.loads(entry["message"])["message"] for entry in page.driver.get_log("performance")]
    return [event["params"]["request"]["url"] for event in events
            if event["method"] == "Network.requestWillBeSent"]


@contextmanager
def changed(page, name, old, new):
    path = page.folder / "perfdb-files" / name
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    yield
    path.write_text(text)
    page.open(page.url)


def test_the_first_page_is_small_and_nothing_comes_from_outside(page):
    requests_of(page)
    page.open(page.url)
    assert "7 cores" in page.texts("main")[0]
    names = {address.rpartition("/")[2].split("?")[0] for address in requests_of(page) if address[0] in "fh"}
    assert names == {"index.html", "style.css", "page.js", "overview.js"}
    for example in "A loop on aarch64", "A loop on riscv64", "A loop on x86_64":
        page.visit(page="")
        page.driver.find_element("link text", example).click()
        page.wait()
        assert len(page.texts(".estimate")) >= 2 and not page.texts(".notice") and page.texts(
            ".port-loads .bar")
    assert all(address.startswith((page.folder.as_uri(), "data:")) for address in requests_of(page))


def test_enter_waits_for_its_own_search(page):
    page.open(f"{page.url}#q=FSUBv4f32")
    page.driver.execute_script("""
        const box = document.getElementById("search");
        box.value = "lock addq $1, (%rdi)";
        box.dispatchEvent(new Event("input"));
        box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));""")
    assert await_text(page, "h1") == "ADD64mi8" and page.texts(".title .variant") == ["lock"]
    page.driver.back()
    page.wait()
    assert page.texts(".hits strong") == ["ADD64mi8"]


def test_search_takes_globs_descriptions_and_cores_and_suggests(page):
    page.search("faddv[24]f3?")
    assert sorted(page.texts(".hits strong")) == ["FADDv2f32", "FADDv4f32"]
    page.search("absolute difference")
    assert "sabd" in page.texts(".described strong")
    page.search("Graviton 4")
    assert page.texts(".hits strong") == ["neoverse-v2"]
    for typed, meant in ("vpermdd", "vpermd"), ("fmlaa v0.4s, v1.4s, v2.4s", "fmla"):
        page.search(typed)
        assert meant in page.texts(".notice a")
    page.search("_mm256_add_epi32")
    assert "build --intrinsics" in page.texts(".notice")[0]


def test_the_chosen_cores_stay_chosen(page):
    page.visit(form="VADD_VV")
    find(page, "#cores").send_keys("x60")
    page.wait()
    click(page, "[id='cell-e8,m4']")
    assert page.texts("h2") == ["SEW × LMUL on spacemit-x60", "On the chosen cores at e8,m4"]
    assert page.texts(".timings .cores a") == ["spacemit-x60"]
    click(page, "header [data-page=cores]")
    click(page, "[aria-label='Choose znver3']")
    page.search("xor eax, eax")
    click(page, "[aria-label=Variant] a")
    assert page.route()["cores"] == "spacemit-x60,znver3" and page.texts(".timings .cores a") == ["znver3"]


def test_a_loop_follows_its_text(page):
    page.visit(page="loop", cores="znver3,neoverse-n1")
    find(page, "#asm").send_keys("imul %rax, %rax\nfrob %rbx\nimul %rax, %rax")
    assert await_text(page, ".chain li + li") and page.texts(".estimate") == ["6"]
    assert page.driver.switch_to.active_element.get_attribute("id") == "asm"
    notices = " ".join(page.texts(".notice"))
    assert all(part in notices for part in ("run on neoverse-n1", "one iteration", "no mnemonic 'frob'"))
    page.open(page.driver.current_url)
    assert page.texts(".estimate") == ["6"]
    page.visit(asm="vadd.vv v8, v8, v9", cores="x280")
    assert "vector type" in page.texts(".problems")[0]
    page.visit(asm="vadd.vv v8, v8, v9", cores="x280", vtype="e32,m2")
    assert page.texts(".estimate") and not page.texts(".problems")


def test_a_table_sorts_and_filters(page):
    page.visit(core="neoverse-n1")
    find(page, "#filter").send_keys("fdiv .4s")
    page.wait()
    assert page.texts(".instructions td:first-child a") == ["FDIVv4f32"]
    find(page, "#filter").send_keys("\b" * 4)
    page.wait()
    for is_descending in False, True:
        click(page, "#sort-latency")
        latencies = list(map(float, page.texts(".instructions td:nth-child(2) .figure")))
        assert len(set(latencies)) > 2 and latencies == sorted(latencies, reverse=is_descending)
        assert all(name.startswith("FDIV") for name in page.texts(".instructions td:first-child a"))


def test_a_dot_is_chosen_by_keyboard_and_lists_all_its_forms(page):
    page.visit(core="skylake")
    page.driver.execute_script("document.querySelector('svg [tabindex=\"0\"]').focus()")
    page.driver.switch_to.active_element.send_keys(RIGHT)
    press(page, ENTER)
    assert page.texts("svg [aria-current=true]") == ["1 form: model 1, measured 7"]
    page.driver.switch_to.active_element.send_keys(DOWN)
    press(page, ENTER)
    assert len(page.texts(".dot-forms tbody tr")) == 119
    assert page.driver.execute_script(
        "return document.querySelector('.dot-forms').getBoundingClientRect().top < innerHeight")
    click(page, ".dot-forms td a")
    page.driver.back()
    page.wait()
    assert page.texts("svg [aria-current=true]") == ["119 forms: model 1, measured 1"]


def test_menus_keep_the_focus_and_controls_have_names(page):
    page.visit(form="VADD_VV", grid="sifive-x280")
    find(page, "select#grid").send_keys(DOWN)
    page.wait()
    assert page.route()[
        "grid"] == "spacemit-x60" and page.driver.switch_to.active_element.accessible_name.strip() == "Core"
    for route in {"page": "loop"}, {"compare": "znver3"}, {"page": "cores"}, {"core": "znver3"}:
        page.visit(**route)
        controls = page.driver.find_elements("css selector", "input, select, textarea, button")
        assert all(control.accessible_name[:1].isupper() for control in controls), route


@pytest.mark.parametrize("route", [
    {"page": "sources", "source": "nobody"}, {"core": "skylake", "source": "nobody"},
    {"core": "skylake", "dot": "nobody"},
    {"form": "VADD_VV", "source": "nobody"}, {"form": "VADD_VV", "grid": "nobody"},
    {"form": "VADD_VV", "variant": "nobody"},
    {"page": "kernels", "run": "nobody"}, {"page": "kernels", "suite": "nobody"}, {"page": "nobody"},
    {"compare": "znver3,skylake,nobody"}, {"form": "FADDv4f32", "cores": "nobody"},
    {"core": "znver3", "sort": "nobody"},
    {"asm": "add a0, a0, a1", "vtype": "nobody"}], ids=str)
def test_an_unknown_part_of_an_address_gets_a_message(page, route):
    page.visit(**route)
    assert "nobody" in page.texts(".notice")[0] and not page.texts("[role=alert]")


def test_sources_have_links(page):
    assert find(page, "dd a[rel]").get_attribute("href") == "https://example.org/many"


def test_markup_stays_text_and_all_fits_a_phone(page):
    page.emulate(380, 800)
    for route in ({"form": "FADDv4f32"}, {"form": "MARKED"}, {"q": "marked"}, {"q": MARKUP},
                  {"core": "neoverse-n1"},
                  {"page": "sources"}, {"page": "cores"}, {"page": "kernels"},
                  {"page": "kernels", "suite": "gemm"},
                  {"form": MARKUP}, {"core": MARKUP}, {"compare": f"apple-m1,neoverse-n1,{MARKUP}"},
                  {"asm": f"1: add x0, x0, x1\nadd {MARKUP}\nb 1b"},
                  {"form": "VADD_VV", "variant": "e16,m2", "grid": "sifive-x280"}):
        page.visit(**route)
        assert MARKUP[:30] in page.texts("main")[0] and not page.texts(
            "img, main script, [role=alert]"), route
        assert page.driver.execute_script("return document.documentElement.scrollWidth") <= 380, route
    assert page.texts(".grid [aria-current=true] b")[0].startswith("1027.25")
    assert page.driver.execute_script(
        "return [...document.querySelectorAll('.grid a, .scroll')]"
        ".every(node => node.scrollWidth <= node.clientWidth)")
    page.visit(page="cores", filter="Zen 3")
    assert page.texts(".core-list td:nth-child(2) a") == ["znver3"]


def test_a_grid_marks_the_figures_that_llvm_mca_takes_from_the_wrong_class(page):
    page.visit(form="VLSEG2E32_V", variant="e32,m1", grid="sifive-x280")
    assert "doubtful" in page.texts("[id='cell-e8,mf4']")[0]
    assert "doubtful" not in page.texts("[id='cell-e32,m1']")[0]


def test_a_served_site_shows_that_it_is_loading(page):
    with serve() as server:
        server.publish(page.folder)
        page.open(f"{server.url}/index.html#q=vpermd")
        assert "VPERMDYrm" in page.texts(".hits strong") and not find(page, "#loading").is_displayed()
        page.driver.execute_cdp_cmd("Network.emulateNetworkConditions",
                                    {"offline": False, "latency": 1500, "downloadThroughput": -1,
                                     "uploadThroughput": -1})
        page.driver.execute_script("location.hash = 'page=sources'")
        assert page.driver.execute_async_script("""
            const sign = document.getElementById("loading"), start = Date.now();
            const look = () => getComputedStyle(sign).visibility === "visible" ? arguments[0](true) :
                Date.now() - start > 5000 ? arguments[0](false) : setTimeout(look, 20);
            look();""")
        page.wait()
        page.driver.execute_cdp_cmd("Network.emulateNetworkConditions",
                                    {"offline": False, "latency": 0, "downloadThroughput": -1,
                                     "uploadThroughput": -1})
        page.open(page.url)


def test_a_file_of_another_export_is_refused(page):
    with changed(page, "forms-0.js", "deliver('", "deliver('stale"):
        page.open(f"{page.url}#q=vpermd")
        assert "another export" in page.texts("[role=alert]")[0]


def test_a_site_without_the_engine_says_what_it_cannot_do(page):
    with changed(page, "overview.js", '"hasEngine":1', '"hasEngine":0'):
        page.open(page.url)
        for route in {"page": ""}, {"q": "addq $8, %rdi"}, {"asm": "nop"}:
            page.visit(**route)
            assert "cannot read assembly" in page.texts(".notice")[0]
        page.visit(q="vpermd", cores="zen3")
        click(page, ".hits a")
        assert page.texts(".timings .cores a") == ["znver3"]
        assert not [address for address in requests_of(page)[-12:] if "engine" in address]


def test_export_replaces_only_its_own_files(perfdb, tmp_path):
    perfdb("import", write_run(tmp_path, "one", [instruction()]))
    site = tmp_path / "site"
    export = ["export", "--format", "html", "--output", site]
    perfdb(*export)
    for name in "CNAME", "perfdb-files/forms-99.js":
        (site / name).write_text("earlier")
    perfdb(*export)
    assert (site / "CNAME").exists() and not (site / "perfdb-files/forms-99.js").exists()
    (site / "index.html").write_text("my page")
    assert "not written by perfdb" in perfdb(*export, status=2).stderr
    assert (site / "index.html").read_text() == "my page"
    assert "is a file" in perfdb(*export[:-1], perfdb.database, status=2).stderr
    assert "--output" in perfdb(*export[:-2], status=2).stderr
