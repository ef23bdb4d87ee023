# Java's packages, as JRuby lets a script name them.

require_relative "journal"

module ScriptHook; end

module SnapHost
  class MissingJavaClass < StandardError; end

  # A module, so that both java.util.HashMap and Java::JavaUtil::HashMap work.
  class JavaPackage < Module
    CLASSES = {
      "com.snaplogic.scripting.language.ScriptHook" => ScriptHook,
      "java.util.ArrayList" => ArrayList,
      "java.util.HashMap" => HashMap,
      "java.util.LinkedHashMap" => LinkedHashMap,
      "java.util.NoSuchElementException" => NoSuchElementException
    }.freeze

    def self.java_class(name)
      CLASSES.fetch(name) do
        details = { feature: "The Java class #{name}", effect: "the script threw where it used it" }
        Journal.write("finding", "not-simulated", details)
        raise MissingJavaClass, "The Java class #{name} is not simulated. These are: #{CLASSES.keys.join(', ')}."
      end
    end

    def initialize(path)
      super()
      @path = path
    end

    def to_s
      @path
    end

    def const_missing(name)
      JavaPackage.java_class("#{@path}.#{name}")
    end

    def method_missing(name, *)
      return super if name.to_s.start_with?("to_")

      name.match?(/\A[A-Z]/) ? const_missing(name) : JavaPackage.new("#{@path}.#{name}")
    end
  end
end

module Java
  def self.const_missing(name)
    SnapHost::JavaPackage.new(name.to_s.gsub(/(?<=.)(?=[A-Z])/, ".").downcase)
  end
end

%w[java javax com org].each do |root|
  Kernel.define_method(root) { SnapHost::JavaPackage.new(root) }
  Kernel.send(:private, root)
  Java.send(:define_singleton_method, root) { SnapHost::JavaPackage.new(root) }
end

module Kernel
  private

  def java_import(*classes)
    home = is_a?(Module) ? self : Object
    classes.flatten.map do |named|
      found = SnapHost::JavaPackage::CLASSES.value?(named) ? named : SnapHost::JavaPackage.java_class(named.to_s)
      short = found.name.split("::").last
      home.const_defined?(short, false) ? found : home.const_set(short, found)
    end
  end

  alias import java_import
end

$LOADED_FEATURES << "java.rb"
