//! A side view inside an atlas: the objects on it, and its moves for each profile.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::map::Change;
use crate::profile::Rules;
use crate::{Cell, NavError, SideRoutes, SideTile, SideView};

#[derive(Debug)]
pub(crate) struct SideSpace {
    /// The tiles, without the objects.
    pub view: SideView,
    /// How many objects stand on each cell that has any. They make it solid.
    objects: BTreeMap<Cell, u32>,
    /// By side slot, each made when first needed.
    routes: Vec<OnceLock<SideRoutes>>,
}

impl SideSpace {
    pub fn new(view: SideView) -> Self {
        Self { view, objects: BTreeMap::new(), routes: Vec::new() }
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        self.routes.resize_with(self.routes.len().max(rules.side_slot + 1), OnceLock::new);
    }

    pub fn routes(&self, rules: &Rules) -> &SideRoutes {
        self.routes[rules.side_slot].get_or_init(|| {
            let view =
                SideView::from_tiles(self.view.width(), self.view.height(), |cell| self.tile(cell));
            SideRoutes::new(view.expect("it is of the size of an existing view"), rules.side)
        })
    }

    pub fn prepare(&self, rules: &Rules) {
        // Asking for any region makes the table of what leads where.
        let routes = self.routes(rules);
        self.view.bounds().cells().find_map(|cell| routes.region(cell));
    }

    /// The cell to stand in that `from` leads to, and that lies nearest to `to` in a straight line.
    pub fn closest(&self, rules: &Rules, from: Cell, to: Cell) -> Option<Cell> {
        let routes = self.routes(rules);
        let cells = self
            .view
            .bounds()
            .cells()
            .filter(|&cell| routes.can_stand(cell) && routes.connected(from, cell));
        cells.min_by_key(|&cell| (cell.square_distance(to), cell.square_distance(from)))
    }

    pub fn set_tile(&mut self, cell: Cell, tile: SideTile) -> Result<Option<Change>, NavError> {
        let before = self.tile(cell);
        self.view.set_tile(cell, tile)?;
        self.refresh(cell, before)
    }

    pub fn block(&mut self, cell: Cell) -> Result<Option<Change>, NavError> {
        if !self.view.bounds().contains(cell) {
            return Err(NavError::Outside(cell));
        }
        let before = self.tile(cell);
        *self.objects.entry(cell).or_default() += 1;
        self.refresh(cell, before)
    }

    pub fn unblock(&mut self, cell: Cell) -> Result<Option<Change>, NavError> {
        let count = self.objects.remove(&cell).ok_or(NavError::NotBlocked(cell))?;
        self.objects.extend((count > 1).then_some((cell, count - 1)));
        self.refresh(cell, SideTile::Solid)
    }

    fn tile(&self, cell: Cell) -> SideTile {
        if self.objects.contains_key(&cell) { SideTile::Solid } else { self.view.tile(cell) }
    }

    fn refresh(&mut self, cell: Cell, before: SideTile) -> Result<Option<Change>, NavError> {
        let tile = self.tile(cell);
        for routes in self.routes.iter_mut().filter_map(OnceLock::get_mut) {
            routes.set_tile(cell, tile)?;
        }
        Ok((tile != before).then_some(Change::Regions))
    }

    pub fn bytes(&self) -> usize {
        let routes = self.routes.iter().filter_map(OnceLock::get).map(SideRoutes::bytes);
        (self.view.width() * self.view.height()) as usize
            + size_of_val(&*self.routes)
            + routes.sum::<usize>()
    }
}
