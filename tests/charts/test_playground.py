"""The playground, in a browser."""

import re

import pytest
from playwright.sync_api import expect

import purerf as rf
from purerf.charts.pages import playground
from purerf.cli.main import main
from tests.charts.svg import assert_shown_whole, corners


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    page = tmp_path_factory.mktemp("playground") / "page.html"
    assert main(["report", "--playground", "-o", str(page)]) == 0
    return page


def first_stage(page, problem="noisy diagonal"):
    stage = page.locator(".stage").first
    stage.get_by_role("combobox").select_option(label=problem)
    return stage


def tabled_gain(stage):
    return float(stage.locator("table:visible").inner_text().split()[-1])


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("problem", playground.PROBLEMS)
def test_dragging_to_the_red_dot_gives_the_announced_gain(path, open_page, problem, width):
    page = open_page(path, width)
    stage = first_stage(page, problem)
    curve, line = stage.locator("svg:visible").last, stage.locator(".cut").last
    threshold, gain = re.search(r"threshold ([\d.]+), gain ([\d.]+)", curve.text_content()).groups()
    curve.scroll_into_view_if_needed()
    dot = centre(curve.locator(".mark-symbol path"))
    page.mouse.move(*centre(line))
    page.mouse.down()
    page.mouse.move(*dot, steps=3)
    page.mouse.up()
    page.mouse.move(dot[0] + 30, dot[1])
    assert stage.get_by_role("slider").input_value() == threshold
    assert tabled_gain(stage) == pytest.approx(float(gain), abs=0.00055)
    assert centre(line)[0] == pytest.approx(dot[0], abs=1.5)


def test_the_curve_agrees_with_the_table_at_every_position(path, open_page):
    """Both problems are read against one scale, so the axis must not change between them."""
    page, sets = open_page(path), playground.first_points(rf.Key(0, 0))
    gains = [
        point.gain for one in sets for point in rf.threshold_gains(one, 0, criterion="entropy")
    ]
    for problem in playground.PROBLEMS:
        stage = first_stage(page, problem)
        slider = stage.get_by_role("slider")
        curve = corners(stage.locator("svg:visible .mark-line path").get_attribute("d"))
        slider.press("Home")
        for _ in range(41):
            at = float(slider.input_value()) * playground.PLOT_WIDTH
            height = 1 - [y for x, y in curve if x <= at + 0.01][-1] / playground.PLOT_HEIGHT
            assert tabled_gain(stage) == pytest.approx(height * 1.05 * max(gains), abs=0.00055)
            slider.press("ArrowRight")
        assert slider.input_value() == "1"


def test_the_keyboard_reaches_the_threshold_which_says_its_value(path, open_page):
    page = open_page(path)
    for key in "Tab", "Tab", "ArrowRight":
        page.keyboard.press(key)
    focused = page.locator(":focus")
    assert focused.aria_snapshot() == '- slider "Threshold": "0.225"'
    style = focused.evaluate("(slider) => ({...getComputedStyle(slider)})")
    assert (style["outlineStyle"], style["opacity"]) == ("solid", "1")
    assert "x ≤ 0.225" in page.locator("table:visible").first.inner_text()


def test_back_restores_the_picture_with_the_controls(path, open_page):
    page = open_page(path)
    stage = page.locator(".stage").last
    start = stage.locator("svg:visible").inner_html()
    stage.get_by_role("combobox", name="Problem").select_option(label="XOR")
    stage.get_by_role("combobox", name="Model").select_option("1")
    stage.get_by_role("slider").fill("6")
    chosen = stage.locator("svg:visible").inner_html()
    page.goto("about:blank")
    page.go_back()
    assert stage.get_by_role("combobox", name="Problem").input_value() == "1"
    assert stage.locator("svg:visible").inner_html() == chosen != start


def touch(page, places):
    session = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(places):
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def swipe(page, start, across, down):
    touch(page, [(start[0] + across * step / 5, start[1] + down * step / 5) for step in range(6)])


def test_a_phone_shows_it_whole_and_a_finger_can_scroll_over_the_plot(path, open_page):
    page = open_page(path, 360)
    assert_shown_whole(page)
    plot, slider = page.locator(".plot").first, page.get_by_role("slider", name="Threshold")
    plot.scroll_into_view_if_needed()
    swipe(page, centre(plot), playground.PLOT_WIDTH / 4, 5)
    page.wait_for_function("() => document.querySelector('input').value === '0.75'")
    top = page.evaluate("scrollY")
    swipe(page, centre(plot), 8, -100)
    page.wait_for_function("(top) => scrollY > top", arg=top)
    assert slider.input_value() == "0.75"


def test_a_tap_on_the_red_dot_moves_the_threshold_there(path, open_page):
    stage = first_stage(open_page(path, 360))
    curve = stage.locator("svg:visible").last
    curve.scroll_into_view_if_needed()
    stage.page.touchscreen.tap(*centre(curve.locator(".mark-symbol path")))
    threshold = re.search(r"threshold ([\d.]+),", curve.text_content())[1]
    assert threshold != str(playground.FIRST_THRESHOLD)
    expect(stage.get_by_role("slider")).to_have_value(threshold)


@pytest.mark.parametrize("wobble", [2, -8])
def test_a_scroll_that_starts_sideways_leaves_the_threshold(path, open_page, wobble):
    page = open_page(path, 360)
    plot = page.locator(".plot").first
    plot.scroll_into_view_if_needed()
    top, (x, y) = page.evaluate("scrollY"), centre(plot)
    touch(page, [(x, y), *((x + wobble, y - 20 * step) for step in range(6))])
    page.wait_for_function("(top) => scrollY > top", arg=top)
    assert page.get_by_role("slider", name="Threshold").input_value() == "0.2"


@pytest.mark.parametrize("button", ["right", "middle"])
def test_only_the_main_button_moves_the_threshold(path, open_page, button):
    page = open_page(path)
    plot, slider = page.locator(".plot").first, page.get_by_role("slider", name="Threshold")
    plot.click(button=button)
    plot.hover(position={"x": 10, "y": 10})
    assert slider.input_value() == "0.2"
    plot.click()
    assert slider.input_value() == "0.5"


def test_without_scripts_it_starts_the_same(path, open_page):
    on, off = open_page(path), open_page(path, java_script_enabled=False)
    for parts in "svg:visible", "table:visible", "output":
        assert off.locator(parts).all_text_contents() == on.locator(parts).all_text_contents()
    lines = [centre(page.locator(".cut").first)[0] for page in (on, off)]
    assert lines[0] == lines[1]
    assert off.locator("noscript p:visible").count() == 2


def test_the_scores_in_its_sentences_are_those_in_its_tables(path, open_page):
    page = open_page(path)
    words, stage = page.locator("body").inner_text(), page.locator(".stage").last

    def on_new_points(problem, depth):
        cells = stage.locator(f'[data-when="{problem} 0 {depth}"] td:last-child')
        return [int(cell.strip("%")) for cell in cells.all_text_contents()]

    tree, forest = zip(*(on_new_points(0, depth) for depth in range(1, playground.DEEPEST + 1)))
    depth = int(re.search(rf"its best is {max(tree)}%, at depth (\d+)", words)[1])
    assert tree[depth - 1] == max(tree)
    assert f"gets {forest[-1]}% of new points right, against the tree's {tree[-1]}%" in words
    assert f"The tree here gets {on_new_points(1, 2)[0]}%" in words
    assert f"At depth 12 it gets {on_new_points(1, 12)[0]}%" in words
    gains = re.findall(r"gain ([\d.]+)", " ".join(page.locator("svg text").all_text_contents()))
    assert f"best gain is {gains[1]}, against {gains[0]} on" in words


@pytest.mark.parametrize("seed", range(4))
def test_what_it_says_to_look_for_is_there(seed):
    key = rf.Key(seed)

    def scores(problem, depth):
        models = playground.models_of_depth(problem.train, key, depth)
        return [rf.score(model, problem.test) for model in models]

    diagonal, xor = playground.problems(key)
    tree, forest = zip(*(scores(diagonal, depth) for depth in (1, 2, 3, 4, playground.DEEPEST)))
    assert max(tree) > max(tree[0], tree[-1]) + 0.03
    assert forest[-1] > tree[-1] + 0.03
    assert scores(xor, 2)[0] < 0.9 < scores(xor, playground.DEEPEST)[0]
