//! The experiment's chart, as SVG: a row of three panels, and a wide one below.

/// Win rates in percent, by encounter.
pub struct Panel {
    pub title: String,
    pub curves: Vec<Vec<(f64, f64)>>,
}

/// The colour and the dashes of each curve.
const PENS: [(&str, &str); 3] = [("#1f6fb2", "none"), ("#777777", "2 3"), ("#d9730d", "7 3")];
const HEIGHT: f64 = 150.0;

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{words}</text>\n")
}

fn line(points: &str, (colour, dashes): (&str, &str), width: f64) -> String {
    format!(
        "<polyline points='{points}' fill='none' stroke='{colour}' stroke-width='{width}' stroke-dasharray='{dashes}'/>\n"
    )
}

fn panel(Panel { title, curves }: &Panel, [left, top, width]: [f64; 3]) -> String {
    let end = curves[0].len() * 10;
    let x = |encounter: f64| left + width * encounter / end as f64;
    let y = |percent: f64| top + HEIGHT * (1.0 - percent / 100.0);
    let mut svg = format!("<g font-weight='bold'>{}</g>", text(left, top - 10.0, "start", title));
    for percent in [0.0, 25.0, 50.0, 75.0, 100.0] {
        let at = y(percent);
        svg += &line(&format!("{left},{at} {},{at}", left + width), ("#dddddd", "none"), 1.0);
        svg += &text(left - 5.0, at + 4.0, "end", &format!("{percent}%"));
    }
    for encounter in (0..=end).step_by(100) {
        svg += &text(x(encounter as f64), top + HEIGHT + 16.0, "middle", &encounter.to_string());
    }
    for (curve, pen) in curves.iter().zip(PENS) {
        let points: Vec<_> =
            curve.iter().map(|&(a, b)| format!("{:.1},{:.1}", x(a), y(b))).collect();
        svg += &line(&points.join(" "), pen, 2.0);
    }
    svg
}

pub fn chart(panels: &[Panel], legend: &[&str]) -> String {
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='470' font-family='sans-serif' \
         font-size='12' fill='#222222'>\n<rect width='820' height='470' fill='white'/>\n",
    );
    svg += &text(50.0, 24.0, "start", "Encounters won, in each ten, over 20 seeds");
    for ((name, pen), left) in legend.iter().zip(PENS).zip([380.0, 480.0, 605.0]) {
        svg += &line(&format!("{left},20 {},20", left + 24.0), pen, 2.0);
        svg += &text(left + 30.0, 24.0, "start", name);
    }
    let frames =
        [[50.0, 62.0, 210.0], [320.0, 62.0, 210.0], [590.0, 62.0, 210.0], [50.0, 275.0, 750.0]];
    svg.extend(panels.iter().zip(frames).map(|(it, frame)| panel(it, frame)));
    svg + &text(425.0, 461.0, "middle", "encounter") + "</svg>\n"
}
