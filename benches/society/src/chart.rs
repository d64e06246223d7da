//! The experiment's chart, as SVG: a row of three panels, and a wide one below.

use plotters::prelude::*;

/// Win rates in percent, by encounter.
pub struct Panel {
    pub title: String,
    pub curves: Vec<Vec<(f64, f64)>>,
}

const COLOURS: [RGBColor; 3] =
    [RGBColor(31, 111, 178), RGBColor(119, 119, 119), RGBColor(217, 115, 13)];

pub fn draw(
    file: &str,
    panels: &[Panel],
    legend: &[&str],
) -> Result<(), Box<dyn std::error::Error>> {
    let (page, font) = (SVGBackend::new(file, (820, 500)).into_drawing_area(), ("sans-serif", 15));
    page.fill(&WHITE)?;
    let (head, rest) = page.split_vertically(30);
    head.draw(&Text::new("Encounters won, in each ten, over 20 seeds", (50, 12), font))?;
    for ((name, colour), x) in legend.iter().zip(COLOURS).zip([380, 480, 605]) {
        head.draw(&PathElement::new([(x, 17), (x + 24, 17)], colour.stroke_width(2)))?;
        head.draw(&Text::new(*name, (x + 30, 12), font))?;
    }
    let (top, bottom) = rest.split_vertically(230);
    let frames = top.split_evenly((1, 3)).into_iter().chain([bottom]);
    for (Panel { title, curves }, frame) in panels.iter().zip(frames) {
        let end = curves[0].len() * 10;
        let mut chart = (ChartBuilder::on(&frame).caption(title, font).margin(12))
            .x_label_area_size(35)
            .y_label_area_size(40)
            .build_cartesian_2d(0.0..end as f64, 0.0..100.0)?;
        (chart.configure_mesh().max_light_lines(0).label_style(font).x_desc("encounter"))
            .x_labels(end / 100 + 1)
            .y_labels(6)
            .x_label_formatter(&|encounter| format!("{encounter:.0}"))
            .y_label_formatter(&|percent| format!("{percent:.0}%"))
            .draw()?;
        for (curve, colour) in curves.iter().zip(COLOURS) {
            chart.draw_series(LineSeries::new(curve.iter().copied(), colour.stroke_width(2)))?;
        }
    }
    Ok(page.present()?)
}
