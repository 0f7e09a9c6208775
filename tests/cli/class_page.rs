//! The pages of `validate` and `grade`, used in a real browser at the widths of a phone and a desktop.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::class::{RIGHT, doubling};
use crate::grade::{BOTH, DOUBLE, SQUARE, course};
use crate::reports::{MARKUP, hostile_class};
use crate::support::Desk;

const LONG: &str = "Introduction to Programming, autumn term, section 2, homework 3 by student";
const WIDTHS: [u32; 2] = [390, 1280];

/// Loads the page in a frame of each width and in each scheme, runs `STEPS` on it, and leaves what they saw as its own body.
const PROBE: &str = r#"<body><script>
async function use(width, scheme) {
  const frame = Object.assign(document.createElement('iframe'), { src: 'r.html', width, height: 700 });
  frame.style.colorScheme = scheme;
  await new Promise(done => { frame.onload = done; document.body.append(frame); });
  const view = frame.contentWindow, page = view.document, all = selector => [...page.querySelectorAll(selector)];
  const shown = selector => all(selector).filter(element => element.checkVisibility());
  const settle = () => new Promise(done => setTimeout(done, 50));
  const click = async element => { element.focus(); element.click(); await settle(); };
  const escape = async () => {
    page.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape', bubbles: true }));
    await settle();
  };
  const texts = selector => shown(selector).map(element => element.textContent.trim());
  const heading = text => shown('thead button').find(button => button.textContent.startsWith(text));
  const isOnScreen = element => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left >= 0 && right <= width && element.contains(page.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  };
  const isWhole = element => element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight;
  const luminance = colour => {
    const pen = document.createElement('canvas').getContext('2d');
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const linear = [...pen.getImageData(0, 0, 1, 1).data].map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const contrast = (one, other) => Math.max(luminance(one) / luminance(other), luminance(other) / luminance(one));
  const faintBadges = ['AC', 'WA', 'PE', 'TLE', 'MLE', 'OLE', 'RE', 'CE', 'JE', 'missing'].filter(verdict => {
    const badge = page.body.appendChild(Object.assign(page.createElement('span'), { className: `badge ${verdict}` }));
    const { color, backgroundColor } = view.getComputedStyle(badge);
    badge.remove();
    return contrast(color, backgroundColor) < 4.5;
  });
  const print = () => {
    for (const { media } of page.styleSheets[0].cssRules) {
      if (media) media.mediaText = media.mediaText === 'print' ? 'all' : 'not all';
    }
  };
  const seen = {};
  const sound = {
    faintBadges,
    fits: page.documentElement.scrollWidth <= width,
    hasScheme: luminance(view.getComputedStyle(page.body).backgroundColor) < 0.5 === (scheme === 'dark'),
    foreign: all('script:not([nonce]), img, [src], [onerror]').length + view.performance.getEntriesByType('resource').length,
  };
  STEPS
  frame.remove();
  return { sound, seen };
}
onload = async () => {
  const looks = [];
  for (const [width, scheme] of LOOKS) looks.push(await use(width, scheme).catch(error => error.stack));
  document.body.textContent = [...new TextEncoder().encode(JSON.stringify(looks))].join();
};
</script>"#;

/// `steps` fill `seen`, which must be `expected` at every width, light and dark.
#[track_caller]
fn assert_seen(desk: &Desk, steps: &str, expected: Value) {
    let looks: Vec<_> =
        WIDTHS.iter().flat_map(|width| ["light", "dark"].map(|scheme| json!([width, scheme]))).collect();
    desk.write("probe.html", PROBE.replace("STEPS", steps).replace("LOOKS", &json!(looks).to_string()));
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --allow-file-access-from-files --window-size=1400,900 \
                 --virtual-time-budget=30000 --dump-dom";
    let is_root = desk.path("").metadata().unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(flags.split(' ').chain(is_root.then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg(format!("file://{}", desk.path("probe.html").display()))
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split(['<', '>']).skip_while(|piece| *piece != "body").nth(1).unwrap_or_default();
    let bytes: Result<Vec<u8>, _> = body.split(',').map(str::parse).collect();
    let seen: Value = serde_json::from_slice(&bytes.unwrap_or_else(|_| panic!("{output:?}"))).unwrap();
    let sound = json!({"faintBadges": [], "fits": true, "hasScheme": true, "foreign": 0});
    for (position, look) in looks.iter().enumerate() {
        assert_eq!(seen[position], json!({"sound": sound, "seen": expected}), "{look}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn names_and_output_stay_text_in_a_browser() {
    let desk = hostile_class();
    desk.run("validate c --cases t --report r.html").code(1);
    let steps = "
        seen.names = all('tbody th').map(name => name.textContent);
        await click(all('tbody tr')[1].querySelector('.cell:last-child a'));
        seen.texts = texts('article:target pre');
        await escape();
        await click(page.getElementById('only-CE'));
        seen.filtered = texts('tbody th');";
    let expected = json!({
        "names": [" +1;@SUM(A1)", MARKUP, "=cmd|x", "a\\x1b[31m\n\\u{202e}b", "ce.c", r"z\xff"],
        "texts": ["6", "12", r"</pre><script>alert(1)</script>]]>\x1b[2J\x01\xff\u{fffe}"],
        "filtered": ["ce.c"],
    });
    assert_seen(&desk, steps, expected);
}

#[test]
#[ignore = "needs chromium"]
fn the_grid_can_be_read_sorted_and_printed() {
    let desk = doubling();
    for n in 6..=45 {
        desk.case(&format!("t/{n}"), "1\n", "2\n");
    }
    desk.case("t/5", "5\n", "1 10 3\n").write(&format!("c/{LONG} 1"), RIGHT);
    desk.write(
        &format!("c/{LONG} 2"),
        "#!/bin/sh\nread n\ncase $n in 4) sleep 5;; 5) printf '1 1\\302\\2400 3';; *) echo $((2 * n));; esac\n",
    );
    desk.write("c/a.py", "n = int(input())\nprint('1 10 3' if n == 5 else 2 * n)");
    desk.run("validate c --cases t --time-limit 200ms --report r.html").code(1);
    let steps = "
        const box = all('.scroll')[0], row = () => all('tbody tr').find(one => one.querySelector('.TLE.cell'));
        seen.counts = texts('.count').slice(2, 6);
        seen.worst = texts('header p')[1];
        seen.namesAreWhole = all('tbody th').every(isWhole);
        box.scrollLeft = box.scrollWidth;
        seen.namesStay = box.scrollLeft > 0 && all('tbody th').every(isOnScreen);
        seen.allowances = texts('.allowances');
        seen.idleIsPastLimit = row().querySelector('.failed').getBBox().width > 100 - row().querySelector('.failed').getBBox().x;

        const opener = row().querySelector('.WA.cell a');
        seen.panels = [];
        for (const close of [escape, () => click(shown('.close')[0])]) {
          await click(opener);
          seen.marks = texts('article:target mark');
          const panel = [shown('section').length, isOnScreen(shown('.close')[0]), shown('section')[0].contains(page.activeElement)];
          await close();
          seen.panels.push([...panel, shown('section').length, page.activeElement === opener]);
        }

        seen.orders = [];
        for (const title of ['Passed', 'Passed', '4']) {
          await click(heading(title));
          seen.orders.push(texts('tbody th').map(name => name.at(-1)).join(''));
        }
        print();
        const ink = cell => view.getComputedStyle(cell).color;
        seen.printed = shown('.cell a').filter(cell => contrast(ink(cell), 'white') >= 4.5).map(cell => cell.textContent).sort();
        seen.fitsPaper = all('.cell').every(cell => cell.getBoundingClientRect().right <= width);";
    let panel = json!([1, true, true, 0, true]);
    let expected = json!({
        "counts": ["0", "1", "2", "0"], "worst": "Most failed, of 3 that ran: case 5 by 2, case 4 by 1",
        "namesAreWhole": true, "namesStay": true, "idleIsPastLimit": true,
        "allowances": ["With its language's allowance, the time limit of 200 ms is 2.6 s for Python 3."],
        "marks": ["10", r"1\u{a0}0"], "panels": [panel, panel], "orders": ["21y", "y12", "2y1"],
        "printed": ["T", "W", "W"], "fitsPaper": true,
    });
    assert_seen(&desk, steps, expected);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_of_grades_filters_and_opens() {
    let desk = course();
    desk.write("c/ann/p1.py", DOUBLE).write("c/ann/p2.py", SQUARE).write("c/bo/p2.py", DOUBLE);
    desk.write(&format!("c/{LONG}/p1.py"), DOUBLE).write(&format!("c/{LONG}/{MARKUP}.py"), SQUARE);
    desk.run(&format!("grade c {BOTH} --report r.html")).code(1);
    let steps = "
        const names = () => texts('tbody th').map(name => name.slice(0, 2)).join(' '), search = all('[type=search]')[0];
        await click(heading('Total'));
        seen.rows = [names()];
        for (const filter of ['lacks-work', 'to-check', 'all']) {
          await click(page.getElementById(`only-${filter}`));
          seen.rows.push(names());
        }
        search.value = 'BO';
        search.dispatchEvent(new Event('input'));
        seen.rows.push(names());

        await click(shown('.students td a')[1]);
        seen.panel = [texts('section h2 small')[0], isOnScreen(shown('.close')[0]), isOnScreen(all('h3:target')[0])];
        await escape();
        await click(all('summary')[1]);
        seen.counts = texts('.count');
        await click(shown('.cell a')[0]);
        seen.marks = texts('article:target mark');";
    let expected = json!({
        "rows": ["bo In an", "bo In", "In", "bo In an", "bo"], "panel": ["50/200", true, true],
        "counts": ["1", "0"], "marks": ["53743561", "14662"],
    });
    assert_seen(&desk, steps, expected);
}
