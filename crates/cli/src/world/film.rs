//! A run as an animated GIF.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use anyhow::{Context, Result};
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use townsfolk::{Event, World};
use townsfolk_draw::Speech;

use super::{canvas::Canvas, picture::Sheet, trails::Trails};

pub struct Film {
    sheet: Sheet,
    speech: Speech,
    ticks: u64,
    frames: u64,
    /// The ticks that have been followed, and the frames that have been taken.
    seen: u64,
    taken: Vec<Frame<'static>>,
    /// What the frames so far add up to.
    screen: Vec<[u8; 3]>,
}

/// How long a frame stands, in hundredths of a second.
const DELAY: u16 = 8;

impl Film {
    /// A film of so many frames at most, spread evenly over so many ticks and their start.
    pub fn new(sheet: Sheet, ticks: u64, frames: u64) -> Self {
        let (speech, taken, screen) = Default::default();
        Self {
            sheet,
            speech,
            ticks,
            frames: frames.min(ticks.saturating_add(1)),
            seen: 0,
            taken,
            screen,
        }
    }

    /// Is called at the start, and after each step.
    pub fn follow(&mut self, world: &World, events: &[Event]) -> Result<()> {
        let taken = self.taken.len() as u64;
        self.speech.listen(world, events, taken as f64 * f64::from(DELAY) / 100.0);
        let due = u128::from(taken) * u128::from(self.ticks) / u128::from(self.frames.max(2) - 1);
        if u128::from(self.seen) >= due && taken < self.frames {
            let frame =
                self.changes(&self.sheet.draw(world, &Trails::default(), &self.speech)?)?;
            self.taken.push(frame);
        }
        self.seen += 1;
        Ok(())
    }

    fn size(&self) -> Result<[u16; 2]> {
        let [width, height] =
            self.sheet.size.to_array().map(|side| u16::try_from(side as u32).ok());
        width
            .zip(height)
            .map(Into::into)
            .context("these maps are too many for a GIF; choose some with --map")
    }

    /// A frame of the pixels that differ from the screen, in the 255 colours that most of them have.
    fn changes(&mut self, canvas: &Canvas) -> Result<Frame<'static>> {
        let screen: Vec<_> = canvas.colours().collect();
        let before = std::mem::replace(&mut self.screen, screen);
        let changed = || {
            (self.screen.iter().enumerate())
                .map(|(at, new)| (before.get(at) != Some(new)).then_some(*new))
        };
        // Colours that are nearly alike count as one, or the soft edges of text would fill the palette.
        let mut counts: HashMap<[u8; 3], u32> = HashMap::new();
        changed().flatten().for_each(|colour| *counts.entry(colour).or_default() += 1);
        let mut families: BTreeMap<[u8; 3], (u32, [u8; 3])> = BTreeMap::new();
        for (&colour, &count) in &counts {
            let commonest = families.entry(colour.map(|part| part / 10)).or_default();
            *commonest = (*commonest).max((count, colour));
        }
        let mut palette: Vec<_> = families.into_values().collect();
        palette.sort_unstable_by_key(|&entry| Reverse(entry));
        let palette: Vec<_> = palette.into_iter().take(255).map(|(_, colour)| colour).collect();
        let nearest = |colour: [u8; 3]| {
            let gap = |to: &[u8; 3]| -> u32 {
                to.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
            };
            (1..=u8::MAX).zip(&palette).min_by_key(|(_, to)| gap(to)).map_or(0, |(index, _)| index)
        };
        let indexes: HashMap<_, _> =
            counts.into_keys().map(|colour| (colour, nearest(colour))).collect();
        let ([width, height], clear) = (self.size()?, [[0; 3]]);
        let mut frame = Frame {
            width,
            height,
            delay: DELAY,
            dispose: DisposalMethod::Keep,
            transparent: Some(0),
            palette: Some([&clear[..], &palette].concat().concat()),
            buffer: changed().map(|colour| colour.map_or(0, |colour| indexes[&colour])).collect(),
            ..Frame::default()
        };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let [width, height] = self.size()?;
        let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        self.taken.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        Ok(encoder.into_inner()?)
    }
}
