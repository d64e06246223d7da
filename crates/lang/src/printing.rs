//! Looking through an expression, and writing it out again.

use crate::{
    fold,
    syntax::{Expr, ExprKind, OPERATORS, Operator},
};

impl Operator {
    /// How it is written.
    pub fn sign(self) -> &'static str {
        OPERATORS.iter().find(|known| known.1 == self).map_or("", |known| known.0)
    }
}

impl Expr {
    /// Whether it is just this name, which is in lower case.
    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.kind, ExprKind::Name(own) if fold(own) == name)
    }

    /// Whether `test` holds for it or for any part of it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.kind {
                ExprKind::Number(_) | ExprKind::Name(_) => false,
                ExprKind::Call(_, arguments) => arguments.iter().any(|it| it.any(test)),
                ExprKind::Field(inner, _)
                | ExprKind::Is(inner, _)
                | ExprKind::Negate(inner)
                | ExprKind::Not(inner) => inner.any(test),
                ExprKind::Index(a, b) | ExprKind::In(a, b) | ExprKind::Binary(_, a, b) => {
                    a.any(test) || b.any(test)
                }
            }
    }

    /// Its text in one fixed spelling, with a path in place of `target` if one is given.
    pub fn print(&self, target: Option<&str>) -> String {
        let print = |inner: &Self| inner.print(target);
        match &self.kind {
            ExprKind::Number(amount) => amount.to_string(),
            ExprKind::Name(name) => {
                target.filter(|_| self.is_name("target")).unwrap_or(&fold(name)).into()
            }
            ExprKind::Field(holder, word) => format!("{}.{}", print(holder), fold(&word.text)),
            ExprKind::Index(bin, key) => format!("{}[{}]", print(bin), print(key)),
            ExprKind::Call(word, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(print).collect();
                format!("{}({})", fold(&word.text), arguments.join(", "))
            }
            ExprKind::Negate(inner) => format!("(-{})", print(inner)),
            ExprKind::Not(inner) => format!("(not {})", print(inner)),
            ExprKind::Binary(by, a, b) => format!("({} {} {})", print(a), by.sign(), print(b)),
            ExprKind::In(who, area) => format!("({} in {})", print(who), print(area)),
            ExprKind::Is(who, word) => format!("({} is {})", print(who), fold(&word.text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::parse_expr;

    #[test]
    fn a_printed_expression_reads_back_the_same() {
        let text = "not Target.Bag[sword] > -2 * max(1, n) or self in target and self is Guard";
        let printed = parse_expr(text).unwrap().print(Some("self.home"));
        let expected = "((not (self.home.bag[sword] > ((-2) * max(1, n)))) \
                        or ((self in self.home) and (self is guard)))";
        assert_eq!(printed, expected);
        assert_eq!(parse_expr(&printed).unwrap().print(None), printed);
    }
}
