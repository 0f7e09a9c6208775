package tribunal;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Types;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles as javac does, with int and long arithmetic turned into calls of {@code Checked}. It takes
 * the source of that class, then javac's arguments. No line moves, and no source file changes.
 */
final class CheckedBuild extends TreePathScanner<Void, Void> {
    private static final Map<Tree.Kind, String> CHECKS = Map.of(
            Tree.Kind.PLUS, "add",
            Tree.Kind.PLUS_ASSIGNMENT, "add",
            Tree.Kind.MINUS, "subtract",
            Tree.Kind.MINUS_ASSIGNMENT, "subtract",
            Tree.Kind.MULTIPLY, "multiply",
            Tree.Kind.MULTIPLY_ASSIGNMENT, "multiply");

    private final Trees trees;
    private final Types types;
    private final CompilationUnitTree unit;
    private final String source;
    private final StringBuilder rewritten = new StringBuilder();
    /** How much of the source has been dealt with. */
    private int done;

    private CheckedBuild(JavacTask task, CompilationUnitTree unit) throws IOException {
        this.trees = Trees.instance(task);
        this.types = task.getTypes();
        this.unit = unit;
        this.source = unit.getSourceFile().getCharContent(true).toString();
    }

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        List<String> options = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (String argument : List.of(arguments).subList(1, arguments.length)) {
            (argument.endsWith(".java") ? names : options).add(argument);
        }
        JavacTask task =
                (JavacTask) compiler.getTask(null, files, null, options, null, files.getJavaFileObjectsFromStrings(names));
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        List<JavaFileObject> sources = new ArrayList<>();
        files.getJavaFileObjects(arguments[0]).forEach(sources::add);
        for (CompilationUnitTree unit : units) {
            sources.add(new CheckedBuild(task, unit).rewrite());
        }
        System.exit(compiler.getTask(null, files, null, options, null, sources).call() ? 0 : 1);
    }

    private JavaFileObject rewrite() {
        scan(unit, null);
        copyUpTo(source.length());
        return new SimpleJavaFileObject(unit.getSourceFile().toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return rewritten;
            }
        };
    }

    /** A constant must stay one, as it may be a case's label. A long cannot be. */
    @Override
    public Void visitVariable(VariableTree variable, Void unused) {
        Object constant = constantOf(variable);
        return constant == null || constant instanceof Long ? super.visitVariable(variable, unused) : null;
    }

    @Override
    public Void visitBinary(BinaryTree operation, Void unused) {
        boolean isIntShift = operation.getKind() == Tree.Kind.LEFT_SHIFT && typeOf(operation) == TypeKind.INT;
        String check = isIntShift ? "shift" : CHECKS.get(operation.getKind());
        // Such as `char c = 'a' + 1`, which compiles only as a constant.
        boolean staysConstant = !isIntShift && operation.getKind() != Tree.Kind.MULTIPLY && isConstant(operation);
        if (check == null || staysConstant || !isInteger(operation) || !isAhead(operation)) {
            return super.visitBinary(operation, unused);
        }
        copyUpTo(start(operation));
        rewritten.append(call(check, end(operation.getLeftOperand())));
        copy(operation.getLeftOperand());
        replaceUpTo(start(operation.getRightOperand()), ", ");
        copy(operation.getRightOperand());
        rewritten.append(')');
        return null;
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree assignment, Void unused) {
        Tree target = assignment.getVariable();
        Tree value = assignment.getExpression();
        String check = CHECKS.get(assignment.getKind());
        if (check == null || !isInteger(target) || !isInteger(value) || !isRepeatable(target) || !isAhead(assignment)) {
            return super.visitCompoundAssignment(assignment, unused);
        }
        boolean narrows = typeOf(target) == TypeKind.INT && typeOf(value) == TypeKind.LONG;
        String calls = (narrows ? call("toInt", end(target)) : "") + call(check, end(target));
        copy(target);
        replaceUpTo(start(value), " = " + calls + target + ", ");
        copy(value);
        rewritten.append(narrows ? "))" : ")");
        return null;
    }

    @Override
    public Void visitTypeCast(TypeCastTree cast, Void unused) {
        Tree value = cast.getExpression();
        boolean isWide = typeOf(value) == TypeKind.LONG || typeOf(value) == TypeKind.DOUBLE;
        if (typeOf(cast) != TypeKind.INT || !isWide || isConstant(value) || !isAhead(cast)) {
            return super.visitTypeCast(cast, unused);
        }
        copyUpTo(start(value));
        rewritten.append(call("toInt", start(value)));
        copy(value);
        rewritten.append(')');
        return null;
    }

    /** Up to its first operand. */
    private String call(String check, int position) {
        String file = unit.getSourceFile().getName();
        return " tribunal.Checked." + check + "(\"" + file + ":" + unit.getLineMap().getLineNumber(position) + "\", ";
    }

    private void copy(Tree tree) {
        scan(tree, null);
        copyUpTo(end(tree));
    }

    private void copyUpTo(int position) {
        rewritten.append(source, done, position);
        done = position;
    }

    /** Keeps the line ends. */
    private void replaceUpTo(int position, String text) {
        rewritten.append(text).append(source.substring(done, position).replaceAll("[^\n]", ""));
        done = position;
    }

    /** The compiler adds trees that have no text, and shares some between two parents. */
    private boolean isAhead(Tree tree) {
        return start(tree) >= done && end(tree) > start(tree);
    }

    private int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    private int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    private boolean isInteger(Tree tree) {
        return typeOf(tree) == TypeKind.INT || typeOf(tree) == TypeKind.LONG;
    }

    /** Unboxed. */
    private TypeKind typeOf(Tree tree) {
        TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), tree));
        if (type == null) {
            return TypeKind.NONE;
        }
        try {
            return type.getKind() == TypeKind.DECLARED ? types.unboxedType(type).getKind() : type.getKind();
        } catch (IllegalArgumentException notBoxed) {
            return TypeKind.DECLARED;
        }
    }

    private Object constantOf(Tree name) {
        Element element = trees.getElement(new TreePath(getCurrentPath(), name));
        return element instanceof VariableElement ? ((VariableElement) element).getConstantValue() : null;
    }

    private boolean isConstant(Tree tree) {
        List<Tree> operands = operandsOf(tree);
        if (operands.isEmpty()) {
            return tree instanceof LiteralTree || constantOf(tree) != null;
        }
        return operands.stream().allMatch(this::isConstant);
    }

    /** Whether evaluating it twice changes nothing. */
    private static boolean isRepeatable(Tree tree) {
        if (tree instanceof ArrayAccessTree) {
            ArrayAccessTree access = (ArrayAccessTree) tree;
            return isRepeatable(access.getExpression()) && isRepeatable(access.getIndex());
        }
        if (tree instanceof MemberSelectTree) {
            return isRepeatable(((MemberSelectTree) tree).getExpression());
        }
        List<Tree> operands = operandsOf(tree);
        if (operands.isEmpty()) {
            return tree instanceof LiteralTree || tree.getKind() == Tree.Kind.IDENTIFIER;
        }
        return operands.stream().allMatch(CheckedBuild::isRepeatable);
    }

    /** Empty unless it is an operation with no effect of its own. */
    private static List<Tree> operandsOf(Tree tree) {
        switch (tree.getKind()) {
            case PARENTHESIZED:
                return List.of(((ParenthesizedTree) tree).getExpression());
            case TYPE_CAST:
                return List.of(((TypeCastTree) tree).getExpression());
            case UNARY_MINUS:
            case UNARY_PLUS:
            case BITWISE_COMPLEMENT:
                return List.of(((UnaryTree) tree).getExpression());
            default:
                return tree instanceof BinaryTree
                        ? List.of(((BinaryTree) tree).getLeftOperand(), ((BinaryTree) tree).getRightOperand())
                        : List.of();
        }
    }
}
