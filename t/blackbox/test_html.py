"""--html and brio report: the page against the JSON of the same run, and in a browser."""

import json
import math
import re
import shlex
import signal
import socket
import subprocess

from .harness import KIB, MIB, MS, Case, brio_only, cases, flags, needs, settings
from .harness.pages import Page, first_pixel, render, text_of

NULL = "ioengine=null size=4m"
HOSTILE = "</title></svg><script>alert(1)</script><img src=x>&amp;\"'"
TAGS = set("""html head meta title style body main footer nav article section h1 h2 h3 h4 p a b
    strong span div ul ol li dl dt dd pre details summary table thead tbody tr th td figure
    figcaption svg g path text line rect circle""".split())
COORDINATES = {"d", "x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "width", "height"}
UNITS = {"": 1, "%": 1, "k": 1e3, "M": 1e6, "G": 1e9, "ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9,
         "B/s": 1, "KiB/s": KIB, "MiB/s": MIB, "GiB/s": 1024 * MIB, "TiB/s": MIB * MIB}


def number(text):
    digits, unit = re.fullmatch(r"([-+\d.]+) ?(.*)", text).groups()
    return float(digits) * UNITS[unit]


def heights(figure, series=0):
    """The values along a line, read off the y axis as a person would."""
    ticks = [(float(tick.get("y")) - 3.5, number(tick.text))
             for tick in figure.findall("svg/text[@class='end']")]
    title = figure.findall("svg/text[@class='title']")[1].text
    unit = UNITS.get(re.sub(r".*\(|[,)].*", "", title), 1)
    forth, back = (math.log, math.exp) if "log scale" in title else (float, float)
    (y0, low), (y1, high) = ticks[0], ticks[-1]
    outline = figure.findall("svg/g")[series].find("path[@class='line']").get("d")
    return [unit * back(forth(low) + (forth(high) - forth(low)) * (float(y) - y0) / (y1 - y0))
            for y in re.findall(r"[ML][\d.]+ ([\d.]+)", outline)]


def legend(figure):
    return [text_of(item) for item in figure.findall("ul/li")]


def marks(figure):
    """The x of each mark and whose it is, in the order of drawing."""
    return [(mark.get("d")[1:].split()[0], mark.find("title").text.split(":")[0])
            for mark in figure.findall("svg/g/path[@class='mark']")]


def set_timeline(report, points):
    """Each point is a time, and the operations and the latency summed until then."""
    times, ios, sums = zip(*points)
    report["brio"]["entries"][0]["directions"][0]["progress"] = {
        "at_ns": times, "ops": ios, "waited_ns": sums,
        "bytes": [report["jobs"][0]["read"]["io_bytes"]] * len(points)}


def set_runtime(report, ms, job=0):
    """The same reads, as if they had taken this long."""
    read = report["jobs"][job]["read"]
    read.update(runtime=ms, iops=read["total_ios"] * 1000 / ms,
                bw_bytes=read["io_bytes"] * 1000 // ms)
    report["brio"]["entries"][job]["directions"][0]["span_ns"] = ms * MS


def heat_map(job="a", **more):
    """Two columns of 1 s and 4 s, and rows from 1.024 us."""
    return {"job": job, "start_ms": 1, "end_ms": [1000, 5000], "lowest_ns": 1024, "rows": 2,
            "counts": [100000, 0, 400000, 1], "system": {}, "stalls": [], **more}


def cells(figure):
    """The shade of each rectangle, by its left, bottom, right and top."""
    return {tuple(map(int, edges)): int(path.get("class")[-1])
            for path in figure.findall("svg/path") if "cells" in path.get("class")
            for edges in re.findall(r"M(\d+) (\d+)H(\d+)V(\d+)", path.get("d"))}


def synopsis(page):
    return page.texts("dl[@class='synopsis']/dd")


class PageCase(Case):
    def page(self):
        """Holds every page to being well formed, inert and self-contained."""
        page = Page(self.read("r.html").decode())
        self.assertLessEqual({element.tag for element in page.root.iter()}, TAGS)
        self.assertNotRegex(page.texts("style")[0], r"url\(|@import")
        self.assertIn("default-src 'none'", page.root.find("head/meta[@http-equiv]").get("content"))
        for link in page.root.iter("a"):
            self.assertIsNotNone(page.root.find(f".//*[@id='{link.get('href')[1:]}']"))
        for picture in page.pictures:
            self.assertTrue(picture.get("aria-hidden") or picture.get("aria-label")
                            or picture.find("title").text)
            for element in picture.iter():
                for name in COORDINATES & set(element.attrib):
                    self.assertRegex(element.get(name), r"^[-\d.% MLHVmlhvaz]*$")
        return page

    def run_page(self, line):
        report = self.report(f"--html=r.html {line}")
        return report, self.page()

    @needs("Jansson")
    def saved_page(self, *reports):
        for i, report in enumerate(reports):
            self.write(f"{i}.json", json.dumps(report))
        self.succeed(f"report {' '.join(f'{i}.json' for i in range(len(reports)))} --html=r.html")
        return self.page()

    def assertNear(self, value, expected, share=0.006):
        self.assertAlmostEqual(value, expected, delta=expected * share)


@brio_only
class Runs(PageCase):
    def test_table_and_cards_match_the_json(self):
        report, page = self.run_page(flags("size=4m rw=randrw"))
        self.assertEqual([row["I/O"] for row in page.table()], ["read", "write", "total"])
        for row in page.table()[:2]:
            io = report["jobs"][0][row["I/O"]]
            self.assertNear(number(row["IOPS"]), io["iops"])
            self.assertNear(number(row["bandwidth"]), io["bw_bytes"])
            self.assertNear(number(row["p99"]), io["clat_ns"]["percentile"]["99.000000"])
        self.assertEqual(page.texts("b"), [row[title] for row in page.table()[:2]
                                           for title in ("IOPS", "bandwidth", "mean lat", "p99")])

    def test_job_text_runs_the_same_job(self):
        self.write("a.fio", "[global]\nioengine=null\n[a]\nsize=1m\nnumjobs=2\n"
                            "[b]\nstonewall\nrw=write\nsize=64k\n")
        report, page = self.run_page("a.fio")
        self.write("b.fio", page.texts("pre")[0])
        self.assertEqual([job["job options"] for job in self.report("b.fio")["jobs"]],
                         [job["job options"] for job in report["jobs"]])
        self.assertIn(report["brio"]["environment"]["kernel"], page.texts("dd"))

    @cases({"size=4k": ["50"], "size=4m": ["50", "90", "99"],
            "size=20m": ["50", "90", "99", "99.9"]})
    def test_tail_ends_with_the_samples(self, size, percents):
        report, page = self.run_page(flags(f"ioengine=null {size}"))
        tail = page.figures["Tail latency"]
        tips = [re.fullmatch(r"a read: p(\S+) (.*)", tip.text).groups()
                for tip in tail.findall("svg/g/path/title")]
        self.assertEqual([percent for percent, _ in tips], percents)
        stated = report["jobs"][0]["read"]["clat_ns"]["percentile"]
        for percent, text in tips:
            self.assertNear(number(text), stated[f"{float(percent):f}"], 0.02)
        self.assertNear(heights(tail)[0], stated["50.000000"], 0.03)

    def test_no_latency_is_drawn_if_none_was_measured(self):
        _, page = self.run_page(flags(f"{NULL} gtod_reduce=1 time_based runtime=1"))
        self.assertEqual(list(page.figures), ["IOPS over time"])

    def test_copies_are_summed_over_time(self):
        report, page = self.run_page(flags(f"{NULL} numjobs=3 rate_iops=1000 time_based runtime=1"))
        drawn = heights(page.figures["IOPS over time"])
        self.assertNear(sum(drawn) / len(drawn),
                        sum(job["read"]["iops"] for job in report["jobs"]), 0.3)

    def test_many_histograms_get_a_lane_each(self):
        _, page = self.run_page(
            f"--ioengine=null --size=1m --rate_iops=2000 {flags('name=b name=c')}")
        names = page.figures["Latency histogram"].findall("svg/text")[-3:]
        self.assertEqual([name.text for name in names], ["a read", "b read", "c read"])
        self.assertEqual(len({name.get("y") for name in names}), 3)

    def test_failed_job(self):
        self.faultfs("write,errno=5")
        run = self.attempt("--html=r.html " + flags("directory=mnt rw=write size=64k"))
        self.assertEqual(run.status, 1)
        page = self.page()
        self.assertIn("Input/output error", page.texts("div[@class='box fault']")[0])
        self.assertEqual(page.figures, {})

    def test_verify(self):
        job = "rw=write size=64k verify=crc32c"
        _, page = self.run_page(flags(job))
        self.assertIn("64.0KiB verified, bad blocks: 0", page.texts("div[@class='box pass']")[0])
        with open(self.folder / "a.0.0", "r+b") as file:
            file.seek(9000)
            file.write(b"damage")
        self.attempt("--html=r.html " + flags(f"{job} verify_only=1"))
        self.assertIn("corrupt: a.0.0, offset 8192", self.page().text)

    def test_interrupted_run(self):
        run = self.start("--html=r.html --status-interval=100ms "
                         + flags(f"{NULL} time_based runtime=50 rate_iops=100"))
        run.read_until("IOPS")
        run.send(signal.SIGINT)
        run.finish()
        self.assertIn("Interrupted by signal 2", self.page().text)

    def test_names_stay_text(self):
        name = shlex.quote(HOSTILE)
        _, page = self.run_page(f"--name={name} --ioengine=null --size=1m --description={name}")
        self.assertEqual(page.table()[0]["job"], HOSTILE)
        self.assertEqual(legend(page.figures["Tail latency"]), [f"{HOSTILE} read"])
        self.assertIn(HOSTILE, page.texts("head/title")[0])
        self.assertIn(f"description={HOSTILE}", page.texts("pre")[0])


@brio_only
class Opening(PageCase):
    def test_order(self):
        self.make_data(MIB)
        self.attempt("--html=r.html '--fail-if=read.iops<1' " + flags("size=1m invalidate=0")
                     + " --name=v --rw=write --size=64k --verify=crc32c")
        source = self.page().source
        places = [source.index(mark) for mark in (
            'class="synopsis"', "box verdict", ">Findings<", ">Verify:<", ">Results<")]
        self.assertEqual(places, sorted(places))

    @cases({"rw=randread bs=64k iodepth=4": "random reads of 64 KiB, engine null, queue depth 4",
            "rw=write fsync=8 numjobs=2": "sequential writes of 4 KiB, engine null, queue depth 1, "
                                          "2 copies, fsync after every 8 writes",
            "bsrange=4k-8k": "sequential reads of mixed sizes (4k-8k)"})
    def test_job_in_words(self, options, words):
        _, page = self.run_page(flags(f"{NULL} {options}"))
        job, host, _ = synopsis(page)
        self.assertIn(f"a: {words}, ", job)
        self.assertIn(socket.gethostname(), host)

    def test_a_later_global_section_does_not_describe_an_earlier_job(self):
        self.write("a.fio", "[global]\nioengine=null\nsize=4m\n[a]\n"
                            "[global]\nrw=randread\nsize=8m\n[b]\n")
        report, page = self.run_page("a.fio")
        self.assertEqual([entry.get("other_globals") for entry in report["brio"]["entries"]],
                         [{"rw": 0, "size": "4m"}, None])
        self.assertRegex(synopsis(page)[0], "sequential reads .* over 4 MiB")
        self.assertRegex(synopsis(page)[1], "random reads .* over 8 MiB")

    def test_merged_globals_that_an_old_result_contradicts_are_left_out(self):
        self.write("a.fio", "[global]\nioengine=null\nsize=4m\n[a]\n"
                            "[global]\nrw=randwrite\nbs=1m\n[b]\n")
        report = self.report("a.fio")
        del report["brio"]["entries"][0]["other_globals"]
        first, second = synopsis(self.saved_page(report))[:2]
        self.assertIn("a: reads of 4 KiB, for ", first)
        self.assertIn("random writes of 1 MiB", second)

    def test_a_sweep_is_told_once(self):
        _, page = self.run_page(f"--sweep=bs=4k,8k {flags(NULL)}")
        self.assertEqual(synopsis(page)[:-2], ["a: sequential reads, engine null, queue depth 1, "
                                               "over 4 MiB; with bs at 4k, 8k"])

    def test_environment_has_words_and_units(self):
        report = self.report(flags(NULL))
        report["brio"]["environment"].update(memory_bytes=8192 * MIB, storage=[
            {"device": "sdx", "model": "M", "device_bytes": 1536 * MIB, "rotational": 0,
             "file_system": "xfs", "mount_point": "/d", "largest_request": 128 * KIB}])
        page = self.saved_page(report)
        self.assertEqual(synopsis(page)[-1], "sdx (M, 1.5 GiB), with xfs at /d")
        self.assertLessEqual({("Memory", "8 GiB"), ("Largest request", "128 KiB"),
                              ("Rotational", "no"), ("Mount point", "/d")},
                             set(zip(page.texts("dt"), page.texts("dd"))))
        self.assertNotIn("_", "".join(page.texts("dt")))

    @needs("Jansson")
    def test_the_name_of_a_host_does_not_prevent_a_verdict(self):
        report = self.report(flags(NULL))
        for name in "one", "two":
            report["brio"]["environment"]["hostname"] = name
            self.write(f"{name}.json", json.dumps(report))
        self.succeed("compare one.json two.json --trust-single-runs --html=r.html --title=T")
        self.assertEqual([host.split()[0] for host in synopsis(self.page())[1::3]], ["one", "two"])
        self.assertEqual(self.page().texts("h1"), ["T"])

    def test_title(self):
        _, page = self.run_page(f"--title={shlex.quote(HOSTILE)} --markdown=r.md {flags(NULL)}")
        self.assertEqual(page.texts("head/title") + page.texts("h1"), [HOSTILE] * 2)
        self.assertRegex(self.read("r.md").decode(), r"^## .*alert")
        self.assertNotIn("<script>", self.read("r.md").decode())
        self.refuse(f"--title=T {flags(NULL)}", "--title needs")


@brio_only
class Series(PageCase):
    def test_syncs_are_in_the_distribution(self):
        report, page = self.run_page(flags("rw=write size=64k fsync=1"))
        tail = page.figures["Tail latency"]
        self.assertEqual(legend(tail), ["a write", "a sync"])
        self.assertNear(heights(tail, 1)[0],
                        report["jobs"][0]["sync"]["lat_ns"]["percentile"]["50.000000"], 0.05)

    def test_unlike_jobs_are_apart_and_keep_their_colours(self):
        report = self.report("--ioengine=null --size=4m --name=a --name=big --bs=1m --name=b "
                             "--name=slow --name=c")
        for job, ms in enumerate([10, 10, 20, 10000, 10]):
            set_runtime(report, ms, job)
        page = self.saved_page(report)
        tails = [figure for name, figure in page.figures.items() if name.startswith("Tail")]
        self.assertEqual([legend(tail) for tail in tails],
                         [["a read", "b read", "c read"], ["big read"], ["slow read"]])
        bars = {bar.find("title").text.split(":")[0]: bar.get("class")
                for bar in page.figures["IOPS"].findall("div/svg[@role='img']")}
        self.assertEqual(len(set(bars.values())), 5)
        self.assertEqual({line.find("title").text: line.get("class")
                          for tail in tails for line in tail.findall("svg/g")}, bars)


@brio_only
class HeatMaps(PageCase):
    def page_of(self, *maps):
        report = self.report(flags(NULL))
        report["brio"]["heat_maps"] = maps
        return self.saved_page(report)

    def test_a_stall_is_marked_and_listed(self):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=100,delay_ms=1000")
        report, page = self.run_page(flags("directory=mnt time_based runtime=1500ms loops=1000"))
        figure = page.figures["Latency heat map: a"]
        self.assertEqual(len(figure.findall("svg/rect")),
                         len(report["brio"]["heat_maps"][0]["stalls"]))
        self.assertIn("stall of", text_of(figure))
        slowest = page.table(-1)
        self.assertEqual([int(row["offset"]) for row in slowest],
                         [op["offset"] for op in report["brio"]["slowest"]])
        self.assertNear(number(slowest[0]["latency"]), report["brio"]["slowest"][0]["latency_ns"])

    def test_cells_stalls_and_evidence_share_the_axis(self):
        system = {"disk_busy_percent": [90, 0], "dirty_bytes": [0, 64 * MIB],
                  "cpu_steal_percent": [0, 0]}
        figure = self.page_of(heat_map(system=system, stalls=[
            {"time_ms": 1000, "duration_ms": 4000}])).figures["Latency heat map: a"]
        x = {tick.text: int(tick.get("x")) for tick in figure.findall("svg/text[@class='time']")}
        # Equal rates have one shade, though their counts differ. One operation has a cell too.
        self.assertEqual(sorted((shade, left, right) for (left, _, right, _), shade
                                in cells(figure).items()),
                         [(0, x["1"], x["5"]), (7, x["0"], x["5"])])
        stall = figure.find("svg/rect")
        self.assertEqual((int(stall.get("x")), int(stall.get("width"))), (x["1"], x["5"] - x["1"]))
        lanes = figure.findall("svg/g")
        self.assertEqual([[text.text for text in lane.findall("text")] for lane in lanes],
                         [["Disk busy", "100%", "0"], ["Dirty pages", "64 MiB", "0"]])
        self.assertEqual(re.findall(r"H(\d+)", lanes[0].find("path").get("d")),
                         [str(x["1"]), str(x["5"])])

    def test_stalls_come_first(self):
        page = self.page_of(*(heat_map(f"j{i}") for i in range(9)),
                            heat_map(HOSTILE, host="h", stalls=[{"time_ms": 0, "duration_ms": 9}]))
        self.assertEqual([name.split(": ")[1] for name in page.figures if "heat map" in name],
                         [f"{HOSTILE} on h", "j0", "j1", "j2"])
        self.assertIn("Left out: 6 of 10 heat maps", page.text)

    def test_a_stall_outside_the_median_run(self):
        report = self.report(f"--repeat=3 {flags(NULL)}")
        report["brio"]["repetitions"][1]["brio"]["heat_maps"] = [
            heat_map(stalls=[{"time_ms": 0, "duration_ms": 300}])]
        self.assertIn("Latency heat map: a, run 2", self.saved_page(report).figures)

    @cases({"few counts": ({"counts": [1]}, 1), "no columns": ({"end_ms": []}, 0),
            "times that fall": ({"end_ms": [9, 3]}, 1), "no rows": ({"rows": 0}, 0),
            "many rows": ({"rows": 2**31 - 1, "lowest_ns": 2**62}, 3),
            "odd evidence": ({"system": {"disk_busy_percent": [7], "dirty_bytes": [2**62] * 9},
                              "stalls": [{"time_ms": 2**62, "duration_ms": 2**62}]}, 2)})
    def test_inconsistent_map(self, _, changes, count):
        figure = self.page_of(heat_map(**changes)).figures.get("Latency heat map: a")
        self.assertEqual(0 if figure is None else len(cells(figure)), count)


@brio_only
class Sweeps(PageCase):
    def test_curves_match_the_json(self):
        report, page = self.run_page(f"--sweep=bs=64k,4k,16k {flags(NULL)}")
        jobs = [report["jobs"][i]["read"] for i in (1, 2, 0)]
        drawn = heights(page.figures["IOPS against bs"])
        self.assertEqual(len(drawn), 3)
        for value, job in zip(drawn, jobs):
            self.assertAlmostEqual(value, job["iops"], delta=max(drawn) / 100)
        tags = page.figures["Latency against throughput"].findall("svg/text[@class='tag']")
        self.assertIn("4k", [tag.text for tag in tags])
        self.assertIn("--sweep=bs=64k,4k,16k", page.texts("pre")[0])

    @cases({"5,4,3,2,1": "1 2 3 4 5", "30,4,1k,200": "4 30 200 1k", "2k,1024,3,1k": "3 1024 1k 2k"})
    def test_points_follow_the_axis(self, values, expected):
        _, page = self.run_page(f"--sweep=randseed={values} {flags(NULL)}")
        chart = page.figures["IOPS against randseed"]
        ticks = [tick for tick in chart.findall("svg/text") if not tick.get("class")]
        self.assertEqual([tick.text for tick in ticks], expected.split())
        self.assertEqual(marks(chart), [(tick.get("x"), f"a (randseed={tick.text}) read")
                                        for tick in ticks])

    def test_jobs_of_one_name_keep_their_order_at_each_point(self):
        _, page = self.run_page(f"--sweep=randseed=2,1 {flags(NULL)} {flags(NULL)} --stonewall")
        self.assertEqual([name for _, name in marks(page.figures["IOPS against randseed"])],
                         [f"a (randseed={n}){which} read" for n in (1, 2) for which in ("", " #2")])

    def test_a_full_chart_spills_into_the_next_with_its_knees(self):
        names = [f"j{i} read" for i in range(9)]
        _, page = self.run_page("--sweep=iodepth=2,1 --ioengine=null --size=4m "
                                + " ".join(f"--name=j{i}" for i in range(9)))
        charts = [figure for figure in page.root.iter("figure")
                  if figure.find("figcaption").text == "IOPS against iodepth"]
        self.assertEqual([legend(chart) for chart in charts], [names[:7], names[7:]])
        self.assertEqual([name for _, name in marks(charts[1])],
                         [f"j{i} (iodepth={depth}) read" for i in (7, 8) for depth in (1, 2)])
        self.assertEqual([[row["curve"] for row in page.table(i)] for i in (0, 1)],
                         [names[:7], names[7:]])

    def test_many_points_share_few_charts(self):
        _, page = self.run_page(f"--sweep=bs=4k,8k,16k --sweep=iodepth=1..128 --repeat=2 "
                                f"{flags(NULL)}")
        self.assertEqual(len(page.table(1)), 24)
        self.assertEqual(len([name for name in page.figures if "heat map" not in name]), 4)
        chart = page.figures["IOPS against iodepth: a read"]
        self.assertEqual(legend(chart), ["bs=4k", "bs=8k", "bs=16k"])
        self.assertEqual(len(chart.findall("svg/g/path[@class='range']")), 24)

    def test_knee_is_shaded(self):
        report = self.report(f"--sweep=iodepth=1..32 --repeat=5 {flags(NULL)}")
        for noise, run in enumerate(report["brio"]["repetitions"]):
            for job, ms in enumerate([4000, 2000, 1000, 1000, 1000, 1000]):
                set_runtime(run, ms + noise, job)
        page = self.saved_page(report)
        chart = page.figures["IOPS against iodepth"]
        band = chart.find("svg/g/path[@class='area']").get("d")
        left, right = map(float, re.match(r"M(\S+) \d+H([\d.]+)", band).groups())
        self.assertEqual([tick.text for tick in chart.findall("svg/text") if not tick.get("class")
                          and left < float(tick.get("x")) < right], ["4"])
        self.assertIn("depth 4", page.table(0)[0].values())

    def test_words_get_bars(self):
        _, page = self.run_page(f"--sweep=ioengine=psync,sync {flags('size=1m')}")
        self.assertEqual([name.text for name in page.figures["IOPS"].findall("div/span")[0:4:2]],
                         ["a (ioengine=psync) read", "a (ioengine=sync) read"])

    def test_a_repeated_finding_is_told_once(self):
        self.make_data(MIB)
        report, page = self.run_page(f"--sweep=bs=4k,8k,16k {flags('size=1m invalidate=0')}")
        self.assertIn("page-cache", [finding["id"] for finding in report["brio"]["findings"]])
        self.assertEqual(page.texts("strong").count("page-cache"), 1)


@brio_only
class Saved(PageCase):
    def test_timeline_gives_rates_and_no_spike_at_its_end(self):
        report = self.report(flags(NULL))
        points = [(500 * MS, 100, 100 * MS), (1000 * MS, 300, 200 * MS), (1500 * MS, 400, 600 * MS),
                  (1500 * MS + 1000, 401, 604 * MS)]
        set_timeline(report, points)
        page = self.saved_page(report)
        self.assertEqual([round(iops) for iops in heights(page.figures["IOPS over time"])],
                         [200, 400, 202])
        self.assertEqual([round(ns / MS, 1) for ns in
                          heights(page.figures["Mean latency over time"])], [1, 0.5, 4])

    @cases({"instants": [(1, 1, 1), (2, 1, 1), (3, 2, 1)],
            "idle": [(MS, 0, 0), (2 * MS, 0, 0), (3 * MS, 0, 0)],
            "huge": [(1, 2**62, 1), (2, 2**62, 1), (2**50, 2**62 + 4096, 2**62)]})
    def test_absurd_timeline(self, _, points):
        report = self.report(flags(NULL))
        set_timeline(report, points)
        self.assertIn("IOPS over time", self.saved_page(report).figures)

    def test_several_results_are_linked(self):
        page = self.saved_page(self.report(flags(NULL)), self.report(flags(f"{NULL} rw=write")))
        self.assertEqual(page.texts("nav//a"), ["0.json", "1.json"])
        self.assertEqual([page.table(i)[0]["I/O"] for i in (0, 2)], ["read", "write"])

    def test_a_thousand_jobs_give_a_small_page(self):
        report = self.report(flags("ioengine=null size=64k"))
        report["jobs"] = [{**report["jobs"][0], "jobname": f"job{i}"} for i in range(1000)]
        report["brio"]["entries"] *= 1000
        page = self.saved_page(report)
        self.assertLess(len(page.source), 200 * KIB)
        self.assertIn("Left out: 744 of 1000 rows", page.text)
        self.assertIn("Left out: 993 of 1000 series", page.text)

    @needs("fio")
    def test_fio_result(self):
        report = json.loads(subprocess.check_output(
            [settings.fio, "--output-format=json", *shlex.split(flags(NULL))], cwd=self.folder))
        page = self.saved_page(report)
        self.assertEqual(list(page.figures), ["Tail latency"])
        self.assertIn("no timelines", page.text)
        self.assertNear(heights(page.figures["Tail latency"])[-1],
                        report["jobs"][0]["read"]["clat_ns"]["percentile"]["99.500000"], 0.03)


@brio_only
class Verdicts(PageCase):
    @needs("Jansson")
    def test_regression(self):
        report = self.report(flags(NULL))
        for side, ms in ("base", 7000), (HOSTILE.replace("/", ""), 10000):
            for run in range(8):
                set_runtime(report, ms + run)
                self.write(f"{side}/{run}.json", json.dumps(report))
        run = self.attempt(f"compare base {shlex.quote(side)} --html=r.html")
        self.assertEqual(run.status, 2)
        page = self.page()
        self.assertIn(page.texts("p[@class='headline']")[0], run.stdout)
        row = page.figures["Changes"].find("div/svg[@class='regression']")
        zero, limit, dot = (float(row.find(path).get(name).rstrip("%")) for path, name in (
            ("line[@class='axis']", "x1"), ("line[@class='limit']", "x1"), ("circle", "cx")))
        self.assertNear((zero - dot) / (zero - limit), 3, 0.02)
        (runs,) = (figure for caption, figure in page.figures.items() if "each run" in caption)
        self.assertEqual(legend(runs), ["base: base", f"new: {side}"])
        self.assertNear(heights(runs, 1)[0] / heights(runs, 0)[0], 0.7)
        self.assertEqual(len(page.texts("pre")), 2)

    def test_limits_come_before_the_run(self):
        run = self.attempt(f"--html=r.html '--fail-if=read.iops>1' {flags(NULL)}")
        self.assertEqual(run.status, 2)
        page = self.page()
        self.assertEqual(page.table(0)[0]["verdict"], "limit missed")
        self.assertIn("Judged on one run.", page.text)
        self.assertEqual(page.table(0)[0]["measured"], page.table(1)[0]["IOPS"])
        self.assertNotIn("Changes", page.figures)


@needs("brio", "chromium")
class Browser(PageCase):
    @cases({"light": False, "dark": True})
    def test_renders(self, _, dark):
        _, page = self.run_page(f"--name={shlex.quote(HOSTILE)} --ioengine=null --size=4m")
        shown, picture = render(self.folder / "r.html", dark)
        self.assertEqual([(element.tag, element.attrib) for element in shown.root.iter()],
                         [(element.tag, element.attrib) for element in page.root.iter()])
        self.assertEqual(shown.text, page.text)
        self.assertEqual(first_pixel(picture), (0x14, 0x17, 0x1c) if dark else (255, 255, 255))
        self.assertGreater(len(picture), 20 * KIB, "a blank page is smaller")
