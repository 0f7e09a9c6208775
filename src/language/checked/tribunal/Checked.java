package tribunal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Arithmetic with Java's own results. Each place's first overflow is reported as a sanitizer would. */
public final class Checked {
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

    private Checked() {}

    public static int add(String place, int a, int b) {
        return toInt(place, (long) a + b, a, " + ", b);
    }

    public static int subtract(String place, int a, int b) {
        return toInt(place, (long) a - b, a, " - ", b);
    }

    public static int multiply(String place, int a, int b) {
        return toInt(place, (long) a * b, a, " * ", b);
    }

    public static long add(String place, long a, long b) {
        if ((b > 0 ? a + b < a : a + b > a) && REPORTED.add(place)) {
            report(place, a + " + " + b, "long");
        }
        return a + b;
    }

    public static long subtract(String place, long a, long b) {
        if ((b > 0 ? a - b > a : a - b < a) && REPORTED.add(place)) {
            report(place, a + " - " + b, "long");
        }
        return a - b;
    }

    public static long multiply(String place, long a, long b) {
        if (Math.multiplyHigh(a, b) != (a * b) >> 63 && REPORTED.add(place)) {
            report(place, a + " * " + b, "long");
        }
        return a * b;
    }

    /** Masks shift bits out on purpose, so only a distance that Java wraps around counts. */
    public static int shift(String place, int a, long distance) {
        if (a != 0 && distance >= Integer.SIZE && REPORTED.add(place)) {
            report(place, a + " << " + distance, "int");
        }
        return a << distance;
    }

    public static int toInt(String place, long value) {
        if (value != (int) value && REPORTED.add(place)) {
            report(place, Long.toString(value), "int");
        }
        return (int) value;
    }

    public static int toInt(String place, double value) {
        if ((long) value != (int) value && REPORTED.add(place)) {
            report(place, Double.toString(value), "int");
        }
        return (int) value;
    }

    private static int toInt(String place, long exact, int a, String operator, int b) {
        if (exact != (int) exact && REPORTED.add(place)) {
            report(place, a + operator + b, "int");
        }
        return (int) exact;
    }

    private static void report(String place, String value, String type) {
        System.err.printf("%n%s: runtime error: %s cannot be represented in type '%s'%n", place, value, type);
    }
}
