//! The nodes of a tree as patterns compare them.

use crate::syntax::slice::{Node, Slice};

/// A node of a tree that stands for some of the source.
#[derive(Clone)]
pub(super) struct Located<'t> {
    pub node: tree_sitter::Node<'t>,
    pub place: Node,
}

impl<'t> Located<'t> {
    pub fn of(node: tree_sitter::Node<'t>, slice: &Slice) -> Option<Self> {
        Some(Self { node, place: slice.locate(node)? })
    }

    pub fn children(&self, slice: &Slice) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.children(&mut cursor).filter(|node| !node.is_missing());
        children.filter_map(|node| Self::of(node, slice)).collect()
    }

    /// Past the nodes that only wrap one other, since which there are depends on the context.
    pub fn core(&self, slice: &Slice) -> Self {
        let mut core = self.clone();
        while !core.is_token()
            && let [only] = &core.children(slice)[..]
        {
            core = only.clone();
        }
        core
    }

    pub fn is_token(&self) -> bool {
        self.place.tokens.len() == 1 || self.node.child_count() == 0
    }

    /// The content of a string is only a part of one.
    pub fn is_whole_token(&self, slice: &Slice) -> bool {
        let outer = || self.node.parent().and_then(|parent| slice.locate(parent));
        self.place.tokens.len() == 1
            && outer().is_none_or(|outer| outer.tokens.len() != 1 || outer.span.start == self.place.span.start)
    }

    /// The grammar names the same code differently by where it stands, and takes `T $NAME($X)` for a function.
    pub fn kind(&self) -> &'t str {
        match self.node.kind() {
            "template_type" | "template_method" => "template_function",
            "init_declarator" => "function_declarator",
            "parameter_list" => "argument_list",
            "field_declaration" => "declaration",
            "for_range_loop" => "for_statement",
            kind => kind,
        }
    }

    /// The children of a declaration, with those of its declarators in their place.
    pub fn flattened(&self, slice: &Slice) -> Vec<Self> {
        let (mut flat, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(next) = pending.pop() {
            let is_declarator =
                matches!(next.kind(), "function_declarator" | "pointer_declarator" | "reference_declarator");
            if is_declarator || next.node == self.node {
                pending.extend(next.children(slice).into_iter().rev());
            } else {
                flat.push(next);
            }
        }
        flat
    }

    /// The name in a declarator.
    pub fn declared_name(&self, slice: &Slice) -> Option<Self> {
        let inner = |outer: &Self| match outer.node.child_by_field_name("declarator") {
            Some(declarator) => Self::of(declarator, slice),
            None => outer.children(slice).into_iter().rfind(|child| child.node.is_named()),
        };
        std::iter::successors(Some(self.clone()), inner).find(Self::is_token)
    }
}
